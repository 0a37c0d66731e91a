// Scores the options of one sentence by its hints; hints.h defines the scores.
//
// SentenceOptions calls new_pair() for each hinted phrase that the table lacks, and then score()
// for every option, in the order of their ids. A search keeps a state for each hypothesis, starting
// at HintedNgrams::kRoot, and adds in_context() at each step. add_values() gives the same step's
// unweighted scores.
#pragma once

#include "options/hinted_ngrams.h"
#include "options/translations.h"

namespace smt {

class HintScorer {
 public:
  static constexpr size_t kNoPhrase = SIZE_MAX;

  // `hints` must outlive this object.
  HintScorer(const System& system, TranslationCache& cache, const Hints& hints)
      : system_(system),
        hints_(hints),
        lm_ids_(lm_ids_of(system, cache, hints)),
        ngrams_(system, hints, {lm_ids_.data(), system.lms.empty() ? 0 : hints.words.size()}),
        word_of_id_(2 * hints.words.size()),
        source_counts_(hints.phrases.size()) {
    for (size_t word = 0; word < hints.ids.size(); ++word)
      word_of_id_.insert(hints.ids[word], word);
    lm_words_.reserve(system.lms.size() * hints.phrase_words.size());  // Options point into it.
    for (size_t channel = 0; channel < kChannels; ++channel)
      per_word_ += system.hint_weight(hint_column(channel, kLength)) * hints.strengths[channel];
  }

  // A hinted phrase that the table lacks. The table saw its source phrase `source_count` times.
  Translation new_pair(const TranslationCache& cache, size_t phrase, float source_count) {
    const View<int32_t> words = hints_.words_of(phrase);
    source_counts_[phrase] = source_count;
    Translation translation;
    translation.entry = Translation::entry_of_hint(phrase);
    translation.length = words.size;
    translation.fixed = system_.penalties(words.size);
    for_each_new_score(phrase, [&](size_t column, float score) {
      translation.fixed += system_.weights[column] * score;
    });
    translation.isolated = translation.fixed;
    translation.lm_words = lm_words_.data() + lm_words_.size();
    for (size_t lm = 0; lm < system_.lms.size(); ++lm) {
      for (int32_t word : words)
        lm_words_.push_back({lm_ids_[lm * hints_.words.size() + word], 0, 0});
      translation.isolated += cache.score_alone(lm, &*(lm_words_.end() - words.size), words.size);
    }
    cache.weigh_reordering(translation);
    return translation;
  }

  // Adds the option's scores out of context. `phrase` is the hinted phrase that equals the option.
  // A forced search leaves the words' scores out, since all of its derivations have the same words.
  void score(Translation& option, View<int32_t> target, size_t phrase, bool with_words) {
    options_.push_back({words_.size(), phrase});
    float score = per_word_ * target.size;
    uint32_t state = HintedNgrams::kRoot;
    for (int32_t id : target) {
      const uint32_t word = word_of_id_.find(id);
      const float word_score = ngrams_.advance(state, word).score;
      words_.push_back({word, state, word_score});
      score += word_score;
    }
    if (!with_words) score = 0;
    for_each_phrase_score(option, phrase, [&](size_t column, float value) {
      score += system_.hint_weight(column) * value;
    });
    option.fixed += score;
    option.isolated += score;
  }

  // What the context adds to the score of the option with this id. Moves `state` past the option.
  float in_context(uint32_t& state, uint32_t id, uint32_t length) const {
    const Word* words = words_.data() + options_[id].first_word;
    float added = 0;
    for (uint32_t at = 0; at < length; ++at) {
      if (state == (at ? words[at - 1].state : HintedNgrams::kRoot)) {
        state = words[length - 1].state;
        break;
      }
      added += ngrams_.advance(state, words[at].word).score - words[at].score;
    }
    return added;
  }

  // A chart search scores single words. word_of() names a word of the option with this id, and
  // score_of_word() gives its weighted n-gram score and moves `state` past it.
  uint32_t word_of(uint32_t id, uint32_t at) const {
    return words_[options_[id].first_word + at].word;
  }
  float score_of_word(uint32_t& state, uint32_t word) const {
    return ngrams_.advance(state, word).score;
  }

  // The weighted score of any target words, in the context `state`, which moves past them.
  float score_words(uint32_t& state, View<int32_t> target) const {
    float score = per_word_ * target.size;
    for (int32_t id : target) score += ngrams_.advance(state, word_of_id_.find(id)).score;
    return score;
  }

  // Adds one step's values to a row of System::columns.count values, and moves `state` on.
  template <class Value>
  void add_values(uint32_t& state, uint32_t id, const Translation& option, Value* values) const {
    const auto [first_word, phrase] = options_[id];
    if (option.is_hinted())
      for_each_new_score(phrase, [&](size_t column, float score) { values[column] += score; });
    values += system_.columns.hints;
    for_each_phrase_score(option, phrase,
                          [&](size_t column, float value) { values[column] += value; });
    for (uint32_t at = 0; at < option.length; ++at) {
      const auto& ngram = ngrams_.advance(state, words_[first_word + at].word);
      for (size_t channel = 0; channel < kChannels; ++channel) {
        values[hint_column(channel, kNgramGain)] += ngram.gain[channel];
        values[hint_column(channel, kNgramAgreement)] += ngram.probability[channel];
        values[hint_column(channel, kLength)] += hints_.strengths[channel];
      }
    }
  }

 private:
  // The table's scores are p(f|e), lex(f|e), p(e|f) and lex(e|f), as in Moses.
  static constexpr size_t kDirectPhrase = 2;
  // About what smoothing leaves of the count of a pair that was seen once.
  static constexpr float kSmoothedSingleton = 0.2f;
  static constexpr float kLogUnlikely = -4.6f;  // One in a hundred.

  struct Word {
    uint32_t word, state;  // The state after this word, when the option stands alone.
    float score;
  };
  struct ScoredOption {
    size_t first_word, phrase;
  };

  static std::vector<uint32_t> lm_ids_of(const System& system, TranslationCache& cache,
                                         const Hints& hints) {
    std::vector<uint32_t> ids;
    const size_t known = system.table.target_vocabulary.size();
    for (size_t lm = 0; lm < system.lms.size(); ++lm)
      for (size_t word = 0; word < hints.words.size(); ++word)
        ids.push_back(static_cast<size_t>(hints.ids[word]) < known
                          ? cache.lm_id(lm, hints.ids[word])
                          : system.lms[lm].word_id(hints.words[word]));
    return ids;
  }

  float new_direct_score(size_t phrase) const {
    return std::log(kSmoothedSingleton / (source_counts_[phrase] + 1));
  }

  // A new pair gets the phrase scores that it would have if training had seen it once.
  template <class Visit>
  void for_each_new_score(size_t phrase, Visit visit) const {
    const Hints::PhraseValues& values = hints_.phrase_values[phrase];
    const std::array scores{std::log(kSmoothedSingleton), values.inverse_lexical,
                            new_direct_score(phrase), values.direct_lexical};
    for (size_t column = 0; column < std::min(scores.size(), system_.table.score_count); ++column)
      visit(column, scores[column]);
  }

  template <class Visit>
  void for_each_phrase_score(const Translation& option, size_t phrase, Visit visit) const {
    if (phrase == kNoPhrase) return;
    float log_p = 0;
    if (option.is_hinted()) {
      log_p = new_direct_score(phrase);
      visit(kNewPhrases, 1);
    } else if (option.in_table() && system_.table.score_count > kDirectPhrase) {
      log_p = option.table_scores[kDirectPhrase];
    }
    const Hints::PhraseValues& values = hints_.phrase_values[phrase];
    const int32_t source_length = hints_.phrases[phrase].span.length();
    const bool is_new_term = source_length == 1 && option.length == 1 &&
                             (option.is_hinted() || log_p < kLogUnlikely) &&
                             values.inverse_lexical > kLogUnlikely;
    for (size_t channel = 0; channel < kChannels; ++channel) {
      const float count = values.count[channel], q = count / (values.source_count[channel] + 1);
      const auto gain_of = is_new_term && channel == kLearnt ? gain_of_corrected_term : gain;
      visit(hint_column(channel, kPhraseGain), gain_of(count, q, log_p));
      visit(hint_column(channel, kPhraseAgreement), q * source_length);
    }
  }

  const System& system_;
  const Hints& hints_;
  std::vector<uint32_t> lm_ids_;  // For each LM, for each word of the hints.
  HintedNgrams ngrams_;
  IndexMap word_of_id_;
  std::vector<float> source_counts_;
  std::vector<LmWord> lm_words_;
  std::vector<ScoredOption> options_;
  std::vector<Word> words_;
  float per_word_ = 0;
};

}  // namespace smt
