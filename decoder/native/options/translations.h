// The best translations of each source phrase.
//
// TranslationCache::of_phrase() scores a phrase's entries, keeps the best `table_limit` of them,
// and remembers the result for later sentences. outside_table() scores a term or a copied word
// likewise.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "options/contest.h"
#include "options/given_translation.h"

namespace smt {

// All threads share one cache. The translations that it returns stay valid until trim().
class TranslationCache {
 public:
  explicit TranslationCache(const System& system) : lm_id(system), system_(system) {}

  LmIds lm_id;

  const Translations& of_phrase(size_t phrase, EntryRange entries) {
    {
      std::lock_guard lock(mutex_);
      if (const auto found = cached_.find(phrase); found != cached_.end()) return *found->second;
    }
    auto translations =
        best_of(entries, system_.settings.table_limit, [](View<int32_t>) { return true; });
    // Most sentences then find their options already in order.
    sort_best_first(translations->list.data(), translations->list.size());
    std::lock_guard lock(mutex_);
    translation_count_ += translations->list.size();
    return *cached_.emplace(phrase, std::move(translations)).first->second;
  }

  // All the entries whose target words are wanted, whatever the table limit is.
  template <class IsWanted>
  std::unique_ptr<Translations> of_entries(EntryRange entries, IsWanted is_wanted) {
    return best_of(entries, 0, is_wanted);
  }

  // Scores a copied word or a term. Neither has reordering scores, and only an improvised term has
  // phrase scores.
  std::unique_ptr<Translations> outside_table(View<std::string> words, int64_t entry, bool unknown,
                                              bool improvised = false) const {
    auto translations = std::make_unique<Translations>();
    Translation& translation = translations->list.emplace_back();
    translation.entry = entry;
    translation.length = words.size;
    translation.fixed = system_.penalties(words.size);
    translation.unknown = unknown;
    translation.improvised = improvised;
    for (size_t score = 0; improvised && score < system_.table.score_count; ++score)
      translation.fixed += system_.weights[score] * translation.improvised_score();
    if (unknown)
      translation.fixed += kUnknownWordScore * system_.weights[system_.columns.unknown_word];
    translation.isolated = translation.fixed;
    for (size_t lm = 0; lm < system_.lms.size(); ++lm) {
      for (const auto& word : words)
        translations->lm_words.push_back({system_.lms[lm].word_id(word), 0, 0});
      translation.isolated +=
          score_alone(lm, translations->lm_words.data() + lm * words.size, words.size);
    }
    translation.lm_words = translations->lm_words.data();
    return translations;
  }

  // Empties a full cache, which bounds memory on long inputs. No search may be running.
  void trim() {
    if (translation_count_ < kMostCached) return;
    cached_.clear();
    translation_count_ = 0;
  }

  // HintScorer also builds translations from the two parts below.

  // Fills in the states and rest scores of `words`; returns their weighted score.
  float score_alone(size_t lm, LmWord* words, size_t length) const {
    uint32_t state = kEmptyContext;
    for (size_t at = 0; at < length; ++at) {
      words[at].rest = system_.lms[lm].advance(state, words[at].id);
      words[at].state = state;
    }
    return sum_rests(lm, words, length);
  }

  void weigh_reordering(Translation& translation) const {
    auto weighted = [&](int column, int orientation) {
      return column < 0 ? 0
                        : system_.weights[system_.columns.reordering + column] *
                              translation.reordering_score(system_.columns, column, orientation);
    };
    for (int at = 0; at < kOrientations; ++at) {
      translation.backward[at] = weighted(system_.reordering.backward_column[at], at);
      translation.forward[at] = weighted(system_.reordering.forward_column[at], at);
    }
  }

 private:
  static constexpr size_t kMostCached = 1'000'000;

  // Each word's `rest` holds its own score, and gets the sum of the later words' scores.
  float sum_rests(size_t lm, LmWord* words, size_t length) const {
    float rest = 0;
    for (size_t at = length; at-- > 0;) rest += std::exchange(words[at].rest, rest);
    return rest * system_.lm_weight(lm);
  }

  static Contest& contest_of_this_thread() {
    thread_local Contest contest;
    return contest;
  }

  template <class IsWanted>
  std::unique_ptr<Translations> best_of(EntryRange entries, size_t limit, IsWanted is_wanted) {
    Contest& contest = contest_of_this_thread();
    contest.clear();
    EntryReader read(system_.table);
    for (int64_t number = entries.begin; number < entries.end; ++number)
      if (const Entry& entry = read(number); is_wanted(entry.target.view()))
        contest.enter(system_, number, entry);
    return translations_of(contest, contest.winners(system_, lm_id, limit));
  }

  std::unique_ptr<Translations> translations_of(const Contest& contest,
                                                const std::vector<uint32_t>& winners) const {
    const Columns& columns = system_.columns;
    size_t word_count = 0;
    for (const uint32_t winner : winners) word_count += contest[winner].length;
    auto translations = std::make_unique<Translations>();
    translations->list.resize(winners.size());
    translations->lm_words.resize(word_count * system_.lms.size());
    translations->table_words.resize(word_count);
    translations->table_scores.resize(winners.size() *
                                      (columns.distortion + columns.hints - columns.stored));
    LmWord* lm_words = translations->lm_words.data();
    int32_t* words = translations->table_words.data();
    float* scores = translations->table_scores.data();
    for (size_t at = 0; at < winners.size(); ++at) {
      const Contest::Entrant& entrant = contest[winners[at]];
      Translation& translation = translations->list[at];
      translation.entry = entrant.entry;
      translation.length = entrant.length;
      translation.fixed = translation.isolated = entrant.fixed;
      translation.table_words = words;
      for (const int32_t word : contest.words_of(entrant)) {
        *words++ = word;
        if (!system_.reserved.empty()) translation.reserved += system_.reserved[word];
      }
      translation.table_scores = scores;
      scores = std::copy_n(contest.scores_of(entrant), system_.table.score_count, scores);
      for (size_t column = 0; column < system_.table.reordering_count; ++column)
        *scores++ = checked_score(entrant.reordering[column]);
      system_.for_each_stored_score(entrant.entry, [&](size_t, float score) { *scores++ = score; });
      translation.lm_words = lm_words;
      std::copy_n(contest.lm_words_of(entrant), entrant.length * system_.lms.size(), lm_words);
      for (size_t lm = 0; lm < system_.lms.size(); ++lm, lm_words += entrant.length)
        translation.isolated += sum_rests(lm, lm_words, entrant.length);
      weigh_reordering(translation);
    }
    return translations;
  }

  const System& system_;
  std::mutex mutex_;
  std::unordered_map<size_t, std::unique_ptr<Translations>> cached_;
  size_t translation_count_ = 0;
};

}  // namespace smt
