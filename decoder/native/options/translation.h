// A translation of a source phrase, with every score that needs no context.
#pragma once

#include "options/system.h"

namespace smt {

inline float best_of(const ByOrientation& scores) {
  return std::max(std::max(scores[0], scores[1]), std::max(scores[2], scores[3]));
}

// A target word as one LM sees it when the phrase stands alone.
struct LmWord {
  uint32_t id;
  uint32_t state;  // After this word.
  float rest;      // The log10 probability of the words that follow it in the phrase.
};

struct Translation {
  static constexpr int64_t kCopied = -1, kFirstHint = -(int64_t{1} << 40);

  ByOrientation backward{}, forward{};  // Weighted.
  float fixed = 0;                      // Weighted phrase scores and penalties.
  float isolated = 0;                   // `fixed` plus the weighted LM scores of the phrase alone.
  const LmWord* lm_words = nullptr;     // `length` words for the first LM, then for the next.
  uint32_t length = 0;
  uint16_t reserved = 0;  // How many of the target words are reserved.
  bool improvised = false;
  bool unknown = false;     // Whether it pays for an unknown source word.
  int64_t entry = kCopied;  // A table entry, kCopied, entry_of_term() or entry_of_hint().
  // Only a table entry has these: its target words, and its unweighted scores. The phrase scores
  // come first, then the reordering scores, and then the scores that plugins have stored.
  const int32_t* table_words = nullptr;
  const float* table_scores = nullptr;

  // A search tries the translations of a span in the order of this estimate.
  float merit() const { return isolated + backward[kMonotone] + best_of(forward); }
  bool in_table() const { return entry >= 0; }
  View<int32_t> table_target() const { return {table_words, length}; }
  float improvised_score() const { return kImprovisedScore * std::max(length, 1u); }
  static int64_t entry_of_term(size_t term) { return kCopied - 1 - static_cast<int64_t>(term); }
  static size_t term_of_entry(int64_t entry) { return kCopied - 1 - entry; }
  bool is_hinted() const { return entry <= kFirstHint; }
  static int64_t entry_of_hint(size_t phrase) { return kFirstHint - static_cast<int64_t>(phrase); }
  static size_t hint_of_entry(int64_t entry) { return kFirstHint - entry; }

  // Only a table entry and a hinted pair have reordering scores.
  float reordering_score(const Columns& columns, int column, int orientation) const {
    if (column < 0) return 0;
    if (in_table()) return table_scores[columns.reordering + column];
    return is_hinted() ? kHintedReordering[orientation] : 0;
  }
};

// Equally good translations keep their order. They are large, so only their numbers are sorted.
template <class SomeTranslation>
void sort_best_first(SomeTranslation* list, size_t count) {
  auto is_better = [](const Translation& a, const Translation& b) { return a.merit() > b.merit(); };
  if (std::is_sorted(list, list + count, is_better)) return;
  thread_local std::vector<std::pair<float, uint32_t>> costs;
  thread_local std::vector<SomeTranslation> unsorted;
  unsorted.assign(list, list + count);
  costs.clear();
  for (const Translation& translation : unsorted)
    costs.emplace_back(-translation.merit(), costs.size());
  std::sort(costs.begin(), costs.end());
  for (size_t at = 0; at < count; ++at) list[at] = unsorted[costs[at].second];
}

// The translations point into the other three members.
struct Translations {
  std::vector<Translation> list;
  std::vector<LmWord> lm_words;
  std::vector<int32_t> table_words;
  std::vector<float> table_scores;
};

}  // namespace smt
