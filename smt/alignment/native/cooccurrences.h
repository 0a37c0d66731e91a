// An index of where each source word occurs, and so of the target words that it occurs with.
//
// A cell is a source token and a target token of one sentence pair. The cells of a corpus are
// numbered by sentence pair, then by source token, then by target token. A negative id stands for
// an unknown word, which is part of no word pair. Pairs that cannot be aligned have no cells.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "posteriors.h"

namespace smt {

inline bool can_align(View<int32_t> source, View<int32_t> target) {
  return std::min(source.size, target.size) > 0 &&
         std::max(source.size, target.size) <= kLongestSentence;
}

// A source token: the first of its cells, and the target sentence that it occurs with.
struct Occurrence {
  uint64_t first_cell;
  uint64_t first_target : 48, length : 16;
};

class Cooccurrences {
 public:
  // The index keeps a view of `target`, which must outlive it.
  Cooccurrences(RaggedView<> source, RaggedView<> target) : target_(target) {
    starts_.resize(words_in(source) + 2);
    for_each_token(source, [&](int32_t word, Occurrence) { ++starts_[word + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    occurrences_.resize(starts_.back());
    cell_count_ = for_each_token(source, [&](int32_t word, Occurrence occurrence) {
      occurrences_[starts_[word + 1]++] = occurrence;
    });
    starts_.pop_back();
  }

  size_t cell_count() const { return cell_count_; }

  // The occurrences of all words, in the order of the words.
  View<Occurrence> all() const { return {occurrences_.data(), occurrences_.size()}; }

  View<Occurrence> of(size_t word) const {
    if (word + 1 >= starts_.size()) return {};
    return {occurrences_.data() + starts_[word], starts_[word + 1] - starts_[word]};
  }

  View<int32_t> targets(const Occurrence& occurrence) const {
    return {target_.values.data + occurrence.first_target, occurrence.length};
  }

  // Returns a row for each source word from `begin` to `end`: the target words that it occurs with.
  RaggedVector<> partners(int32_t begin, int32_t end) const {
    RaggedVector<> rows;
    std::vector<int32_t> last_met(words_in(target_), -1);
    for (int32_t word = begin; word < end; ++word) {
      for (const Occurrence& occurrence : of(word))
        for (int32_t partner : targets(occurrence))
          if (partner >= 0 && std::exchange(last_met[partner], word) != word)
            rows.values.push_back(partner);
      rows.end_row();
    }
    return rows;
  }

 private:
  static size_t words_in(RaggedView<> text) {
    if (!text.size()) return 0;
    const int32_t *begin = text[0].begin(), *end = text[text.size() - 1].end();
    return std::accumulate(begin, end, -1, [](int32_t a, int32_t b) { return std::max(a, b); }) + 1;
  }

  // Visits the known source tokens, and returns the number of cells.
  template <class Visit>
  size_t for_each_token(RaggedView<> source, Visit visit) const {
    size_t cell = 0;
    for (size_t pair = 0; pair < source.size(); ++pair) {
      if (!can_align(source[pair], target_[pair])) continue;
      const uint64_t first_target = target_.offsets[pair], length = target_[pair].size;
      for (int32_t word : source[pair]) {
        if (word >= 0) visit(word, Occurrence{cell, first_target, length});
        cell += length;
      }
    }
    return cell;
  }

  RaggedView<> target_;
  size_t cell_count_;
  // `occurrences_` lists where each source word occurs, from `starts_[word]` on.
  std::vector<size_t> starts_;
  std::vector<Occurrence> occurrences_;
};

}  // namespace smt
