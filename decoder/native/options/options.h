// The translation options of one sentence, by source span.
//
// SentenceOptions gathers them from the table, from the terms, from the hints, and by copying
// unknown words. Plugins may then add their scores. After rank(), a search takes the options of a
// span from of(span).
#pragma once

#include <optional>
#include <string>

#include "options/hint_scorer.h"
#include "options/terms.h"
#include "options/translations.h"

namespace smt {

struct Option : Translation {
  Span span;
  uint32_t id;  // Its place in the order of collection, which is the order that plugins see.
  float plugin_estimate = 0;  // Part of `fixed` and `isolated` until the plugins have scored.
  // The best estimate, by backward orientation, of this and all later options of the span.
  ByOrientation ceiling{};
  // Copies from `lm_words` of the first LM, which the search reads for every candidate.
  LmWord first_word{};
  uint32_t last_lm_state = kEmptyContext;
};

struct OptionRange {
  uint32_t begin = 0, end = 0;
  bool empty() const { return begin == end; }
};

class SentenceOptions {
 public:
  // `terms` are sorted by their start. They and `hints` must outlive this object. With a `given`
  // translation, the table offers every entry that fits into the translation, whatever the table
  // limit is.
  SentenceOptions(const System& system, TranslationCache& cache,
                  const std::vector<std::string>& words, const std::vector<Term>& terms,
                  const Hints& hints, const GivenTranslation* given = nullptr)
      : system_(system), length_(words.size()), constraints_(terms, length_) {
    int32_t longest = kLongestSourcePhrase;
    size_t count = hints.phrases.size(), next_hint = 0;
    std::vector<Improvised> improvised;
    for (const Term& term : terms) {
      const bool is_for_each_word = term.demand == Demand::kImprovised;
      count += is_for_each_word ? term.span.length() : 1;
      if (!is_for_each_word) longest = std::max(longest, term.span.length());
    }
    for (const auto& hinted : hints.phrases) longest = std::max(longest, hinted.span.length());
    if (!hints.empty()) hint_scorer_.emplace(system, cache, hints);
    ranges_.resize(words.size() * longest);
    const std::vector<TableMatch> matches = look_up(cache, words, given);
    for (const TableMatch& phrase : matches) count += phrase.translations->list.size();
    options_.reserve(count);
    auto phrase = matches.begin();
    auto first_term = terms.begin();
    for (int32_t start = 0; start < length_; ++start) {
      const auto last_term = std::find_if(
          first_term, terms.end(), [&](const Term& term) { return term.span.start > start; });
      for (int32_t stop = start + 1; stop <= std::min(length_, start + longest); ++stop) {
        const Span span{start, stop};
        OptionRange& range = ranges_[range_index(span)];
        range.begin = options_.size();
        const bool in_table = phrase != matches.end() && phrase->span == span;
        const TableMatch* match = in_table ? &*phrase++ : nullptr;
        if (match) add_permitted(*match);
        for (auto term = first_term; term != last_term; ++term)
          if (term->span == span && term->demand != Demand::kImprovised)
            add_term(cache, *term, term - terms.begin(), range.begin);
        for (; next_hint < hints.phrases.size() && hints.phrases[next_hint].span == span;
             ++next_hint)
          add_hint(cache, hints, next_hint, terms, match, range.begin);
        const bool is_known = range.begin < options_.size() || (given && in_table);
        const bool unknown = stop == start + 1 && !is_known && !constraints_.forced_at(start);
        if (unknown)
          add_uncached(span, cache.outside_table({&words[start], 1}, Translation::kCopied, true));
        for (auto term = first_term; term != last_term; ++term)
          if (stop == start + 1 && term->demand == Demand::kImprovised)
            improvised.push_back({&*term, Translation::entry_of_term(term - terms.begin())});
        if (stop == start + 1) add_improvised(cache, span, unknown, improvised);
        range.end = options_.size();
        if (!range.empty()) longest_span_ = std::max(longest_span_, span.length());
      }
      first_term = last_term;
    }
    if (hint_scorer_) score_by_hints(terms, hints, given == nullptr);
  }

  const Constraints& constraints() const { return constraints_; }
  // Null if the sentence has no hints.
  const HintScorer* hint_scorer() const { return hint_scorer_ ? &*hint_scorer_ : nullptr; }
  int32_t length() const { return length_; }
  int32_t longest_span() const { return longest_span_; }
  const std::vector<Option>& all() const { return options_; }
  const Option& operator[](size_t index) const { return options_[index]; }
  OptionRange of(Span span) const { return ranges_[range_index(span)]; }

  // Both arrays hold weighted scores, in the order of all(). Call this before rank().
  void add_plugin_scores(const float* exact, const float* estimates) {
    for (Option& option : options_) {
      option.plugin_estimate = estimates[option.id];
      option.fixed += exact[option.id] + option.plugin_estimate;
      option.isolated += exact[option.id] + option.plugin_estimate;
    }
  }

  // Sorts each span's options, best first.
  void rank() {
    for (const OptionRange range : ranges_) {
      if (range.empty()) continue;
      sort_best_first(&options_[range.begin], range.end - range.begin);
      ByOrientation ceiling{kImpossible, kImpossible, kImpossible, kImpossible};
      for (size_t at = range.end; at-- > range.begin;) {
        Option& option = options_[at];
        const float estimate = option.isolated + best_of(option.forward);
        for (int orientation = 0; orientation < kOrientations; ++orientation)
          ceiling[orientation] =
              std::max(ceiling[orientation], estimate + option.backward[orientation]);
        option.ceiling = ceiling;
      }
    }
  }

 private:
  struct TableMatch {
    Span span;
    EntryRange entries;
    const Translations* translations;
  };

  // An improvised term whose span has begun. Its words are scored once for all the source words.
  struct Improvised {
    const Term* term;
    int64_t entry;
    const Translation* scored[2] = {};  // For a known source word, and for an unknown one.
  };

  size_t range_index(Span span) const { return (span.length() - 1) * length_ + span.start; }

  // The spans that the table knows, sorted by start and then by stop.
  std::vector<TableMatch> look_up(TranslationCache& cache, const std::vector<std::string>& words,
                                  const GivenTranslation* given) {
    const PhraseTable& table = system_.table;
    std::vector<int32_t> ids;
    for (const auto& word : words) ids.push_back(table.source_vocabulary.find(word));
    std::vector<TableMatch> matches;
    for (int32_t start = 0; start < length_; ++start) {
      const size_t longest = std::min(length_ - start, kLongestSourcePhrase);
      auto add_match = [&](int32_t length, size_t phrase, EntryRange entries) {
        auto fits = [&](View<int32_t> target) { return given->holds(target); };
        if (given) uncached_.push_back(cache.of_entries(entries, fits));
        matches.push_back({{start, start + length},
                           entries,
                           given ? uncached_.back().get() : &cache.of_phrase(phrase, entries)});
      };
      for_each_prefix(table, {&ids[start], longest}, add_match);
    }
    return matches;
  }

  void add(Span span, const Translation& translation) {
    options_.push_back({translation, span, static_cast<uint32_t>(options_.size())});
    if (translation.length == 0 || system_.lms.empty()) return;
    options_.back().first_word = translation.lm_words[0];
    options_.back().last_lm_state = translation.lm_words[translation.length - 1].state;
  }

  void add_uncached(Span span, std::unique_ptr<Translations> translations) {
    add(span, uncached_.emplace_back(std::move(translations))->list.front());
  }

  void add_permitted(const TableMatch& phrase) {
    for (const Translation& translation : phrase.translations->list)
      if (constraints_.empty()
              ? translation.reserved == 0
              : constraints_.permits(phrase.span, translation.table_target(), system_.reserved))
        add(phrase.span, translation);
  }

  // A forced term is left out if the table has the same pair, since the table's entry also has
  // reordering scores.
  void add_term(TranslationCache& cache, const Term& term, size_t number, size_t first_option) {
    auto is_same = [&](const Option& option) {
      if (!option.in_table()) return false;
      const auto target = option.table_target();
      return std::equal(target.begin(), target.end(), term.ids.begin(), term.ids.end());
    };
    const bool wanted =
        term.demand <= Demand::kOffered
            ? constraints_.permits(term.span, {term.ids.data(), term.ids.size()}, system_.reserved)
            : std::none_of(options_.begin() + first_option, options_.end(), is_same);
    if (wanted)
      add_uncached(term.span, cache.outside_table({term.words.data(), term.words.size()},
                                                  Translation::entry_of_term(number), false));
  }

  void add_improvised(TranslationCache& cache, Span word, bool unknown,
                      std::vector<Improvised>& begun) {
    auto has_ended = [&](const Improvised& pair) { return pair.term->span.stop <= word.start; };
    begun.erase(std::remove_if(begun.begin(), begun.end(), has_ended), begun.end());
    for (auto& [term, entry, scored] : begun) {
      if (!constraints_.permits(word, {term->ids.data(), term->ids.size()}, system_.reserved))
        continue;
      if (!scored[unknown]) {
        uncached_.push_back(
            cache.outside_table({term->words.data(), term->words.size()}, entry, unknown, true));
        scored[unknown] = &uncached_.back()->list.front();
      }
      add(word, *scored[unknown]);
    }
  }

  // The target ids of an option. A copied word gets kNoWord, so that no hint rewards it.
  View<int32_t> target_of(const Option& option, const std::vector<Term>& terms,
                          const Hints& hints) const {
    if (option.in_table()) return option.table_target();
    if (option.is_hinted()) return hints.target_of(Translation::hint_of_entry(option.entry));
    if (option.entry == Translation::kCopied) return {&kNoWord, 1};
    const auto& ids = terms[Translation::term_of_entry(option.entry)].ids;
    return {ids.data(), ids.size()};
  }

  // A hinted phrase is, in order of preference: an option that the span already has, an entry that
  // the table limit left out, or a new pair.
  void add_hint(TranslationCache& cache, const Hints& hints, size_t hint,
                const std::vector<Term>& terms, const TableMatch* match, size_t first_option) {
    const Span span = hints.phrases[hint].span;
    const View<int32_t> target = hints.target_of(hint);
    auto is_target = [&](View<int32_t> other) {
      return other.size == target.size && std::equal(other.begin(), other.end(), target.begin());
    };
    for (size_t at = first_option; at < options_.size(); ++at)
      if (is_target(target_of(options_[at], terms, hints))) return hinted_.push_back({at, hint});
    if (!permits(span, target)) return;
    hinted_.push_back({options_.size(), hint});
    const EntryRange entries = match ? match->entries : EntryRange{};
    float seen = 0;
    if (entries.begin < entries.end) {
      if (static_cast<size_t>(entries.end - entries.begin) > match->translations->list.size())
        if (auto left_out = cache.of_entries(entries, is_target); !left_out->list.empty())
          return add_uncached(span, std::move(left_out));
      seen = EntryReader(system_.table)(entries.begin).counts.source;
    }
    add(span, hint_scorer_->new_pair(cache, hint, seen > 0 ? std::min(seen, 1e9f) : 0));
  }

  bool permits(Span span, View<int32_t> target) const {
    if (!constraints_.empty()) return constraints_.permits(span, target, system_.reserved);
    return std::none_of(target.begin(), target.end(), [&](size_t word) {
      return word < system_.reserved.size() && system_.reserved[word];
    });
  }

  void score_by_hints(const std::vector<Term>& terms, const Hints& hints, bool with_words) {
    std::vector<size_t> hint_of(options_.size(), HintScorer::kNoPhrase);
    for (const auto& [option, hint] : hinted_) hint_of[option] = hint;
    for (Option& option : options_)
      hint_scorer_->score(option, target_of(option, terms, hints), hint_of[option.id], with_words);
  }

  static constexpr int32_t kNoWord = -1;

  const System& system_;
  int32_t length_, longest_span_ = 1;
  Constraints constraints_;
  std::vector<OptionRange> ranges_;
  std::vector<Option> options_;
  std::vector<std::unique_ptr<Translations>> uncached_;
  std::optional<HintScorer> hint_scorer_;
  std::vector<std::pair<size_t, size_t>> hinted_;  // Options, each with its phrase in the hints.
};

}  // namespace smt
