// Everything that a completion may write, and its score after the words before it.
//
// Choices gathers the usual options of a sentence, and the table's other entries that fit the typed
// words, whatever the table limit is. lone_word() and altered() make choices of other words.
#pragma once

#include <deque>
#include <optional>

#include "prefix/target_words.h"
#include "scoring/lm_scorer.h"

namespace smt {

struct Choice {
  const Option* option;
  View<int32_t> words;
  float fixed;     // The score that needs no context.
  float isolated;  // The whole score, were the words to stand alone.
};

// What the scores of the next words depend on.
struct Context {
  uint32_t lm_state, hint_state;
};

// Settings are in nats of the LMs, so that they suit a model whatever the scale of its weights.
inline float score_of_a_nat(const System& system) {
  float weight = 0;
  for (size_t lm = 0; lm < system.lms.size(); ++lm)
    weight += std::abs(system.weights[system.columns.lms + lm]);
  return std::max(weight, system.settings.score_scale / 50);
}

class Choices {
 public:
  // `request` must outlive this object.
  Choices(const System& system, TranslationCache& cache, PrefixRequest& request)
      : words(system.table.target_vocabulary),
        system_(system),
        cache_(cache),
        request_(request),
        copies_(words.ids(request.source)),
        lms_(system),
        cached_lms_(system.lms.begin(), system.lms.end()),
        starting_at_(request.source.size()) {
    for (Term& term : request.terms) term.ids = words.ids(term.words);
    typed = words.ids(request.typed);
    std::vector<int32_t> expected = typed;
    Hints& hints = request.hints;
    hints.ids = words.ids(hints.words);
    for (const int32_t word : hints.phrase_words) hints.phrase_ids.push_back(hints.ids[word]);
    words.ids(request.stems);  // A stem may be a whole word that the table lacks.
    for (const auto& stem : request.stems) words.add_starting_with(stem, stem_words);
    std::sort(stem_words.begin(), stem_words.end());
    expected.insert(expected.end(), stem_words.begin(), stem_words.end());
    gather(GivenTranslation(std::move(expected)));
  }

  TargetWords words;
  std::vector<int32_t> typed;
  std::vector<int32_t> stem_words;  // The sorted ids of the words that start with a stem.

  const SentenceOptions& options() const { return *usual_; }

  // The choices of each span that starts here. A span's choices are sorted from best to worst.
  const std::vector<std::vector<Choice>>& starting_at(int32_t start) const {
    return starting_at_[start];
  }

  // The word as a phrase that translates nothing.
  Choice lone_word(int32_t id) {
    const uint32_t at = lone_word_places_.insert(id, made_up_.size());
    return at < made_up_.size() ? choice_of(made_up_[at]) : choice_of(make_up({id}));
  }

  // The choice with another word at one position. All its scores but the LMs' stay.
  Choice altered(const Choice& choice, size_t position, int32_t word) {
    std::vector<int32_t> ids(choice.words.begin(), choice.words.end());
    ids[position] = word;
    MadeUp& made = make_up(std::move(ids));
    const LmWord* lm_words = made.option.lm_words;
    made.option = *choice.option;
    made.option.lm_words = lm_words;
    made.option.fixed = choice.fixed;
    return choice_of(made);
  }

  Context start() { return {lms_.start(), HintedNgrams::kRoot}; }

  // Returns the score of the choice, and moves `context` past it.
  float score(Context& context, const Choice& choice) {
    return choice.fixed + lms_.extend(cached_lms_, context.lm_state, *choice.option, false) +
           hinted_score(context.hint_state, choice.words);
  }

  float score_of_ending(Context context) {
    return lms_.extend(cached_lms_, context.lm_state, Option{}, true);
  }

 private:
  struct MadeUp {
    std::vector<int32_t> ids;
    std::unique_ptr<Translations> scored;
    Option option{};
  };

  MadeUp& make_up(std::vector<int32_t> ids) {
    Words spellings;
    for (const int32_t id : ids) spellings.emplace_back(words[id]);
    MadeUp& made = made_up_.emplace_back();
    made.ids = std::move(ids);
    made.scored =
        cache_.outside_table({spellings.data(), spellings.size()}, Translation::kCopied, false);
    static_cast<Translation&>(made.option) = made.scored->list.front();
    return made;
  }

  static Choice choice_of(const MadeUp& made) {
    return {
        &made.option, {made.ids.data(), made.ids.size()}, made.option.fixed, made.option.isolated};
  }

  float hinted_score(uint32_t& state, View<int32_t> target) const {
    const HintScorer* hints = usual_->hint_scorer();
    return hints ? hints->score_words(state, target) : 0;
  }

  float hinted_score_alone(View<int32_t> target) const {
    uint32_t state = HintedNgrams::kRoot;
    return hinted_score(state, target);
  }

  void gather(const GivenTranslation& expected) {
    const auto& [source, terms] = std::tie(request_.source, request_.terms);
    usual_.emplace(system_, cache_, source, terms, request_.hints);
    fitting_.emplace(system_, cache_, source, terms, no_hints_, &expected);
    IndexMap seen(usual_->all().size());
    auto key_of = [](const Option& option) {
      return hash_more(scramble(option.span.start), option.entry);
    };
    for (const Option& option : usual_->all()) {
      // The option's score has the hints' n-grams out of context, and score() adds them in context.
      const View<int32_t> target = target_of(option);
      add({&option, target, option.fixed - hinted_score_alone(target), option.isolated});
      seen.insert(key_of(option), 0);
    }
    for (const Option& option : fitting_->all()) {
      if (!option.in_table() || seen.find(key_of(option)) != IndexMap::kAbsent) continue;
      const View<int32_t> target = target_of(option);
      add({&option, target, option.fixed, option.isolated + hinted_score_alone(target)});
    }
    for (auto& spans : starting_at_)
      for (auto& choices : spans)
        std::stable_sort(choices.begin(), choices.end(),
                         [](const Choice& a, const Choice& b) { return a.isolated > b.isolated; });
  }

  void add(const Choice& choice) {
    const Span span = choice.option->span;
    auto& spans = starting_at_[span.start];
    spans.resize(std::max<size_t>(spans.size(), span.length()));
    spans[span.length() - 1].push_back(choice);
  }

  View<int32_t> target_of(const Option& option) const {
    if (option.in_table()) return option.table_target();
    if (option.entry == Translation::kCopied) return {&copies_[option.span.start], 1};
    if (option.is_hinted())
      return request_.hints.target_of(Translation::hint_of_entry(option.entry));
    const auto& ids = request_.terms[Translation::term_of_entry(option.entry)].ids;
    return {ids.data(), ids.size()};
  }

  const System& system_;
  TranslationCache& cache_;
  const PrefixRequest& request_;
  std::vector<int32_t> copies_;
  const Hints no_hints_;
  LmScorer lms_;
  std::vector<CachedLm> cached_lms_;
  std::optional<SentenceOptions> usual_, fitting_;
  std::vector<std::vector<std::vector<Choice>>> starting_at_;
  std::deque<MadeUp> made_up_;
  IndexMap lone_word_places_;
};

}  // namespace smt
