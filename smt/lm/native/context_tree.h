// The second pass of estimation: the contexts of one bucket, with the counts of their successors.
//
// The contexts form a tree, in which a child is its parent with one more word in front. They are
// listed with each parent before its children, which is the order of the model's states.
#pragma once

#include <array>

#include "common/radix_sort.h"
#include "lm/compact_ngrams.h"
#include "windows.h"

namespace smt {

constexpr uint32_t kHighestCount = 5;  // The counts of counts take any higher count as this count.

struct Context {
  uint32_t length;
  uint32_t first_successor, successor_count;
};

struct CountedWord {
  uint32_t word;
  uint32_t adjusted : 31;  // Kneser-Ney's adjusted count.
  uint32_t is_kept : 1;    // Whether the n-gram survives pruning.
};

class ContextTree {
 public:
  std::vector<Context> contexts;  // Only those that survive pruning.
  std::vector<CountedWord> successors;
  // By word: this bucket's share of the unigram's adjusted count, and of the contexts of two or
  // more words that end in the word.
  std::vector<uint32_t> unigram_counts, longer_contexts;
  std::vector<int64_t> count_of_counts;  // A row for each order above the first.
  size_t ngram_count = 0, slot_count = 0;

  // The bucket has the windows that follow the words from `first_word` up to `last_word`. N-grams
  // of order n that occur at most `thresholds[n - 1]` times are pruned.
  ContextTree(View<uint32_t> windows, std::vector<uint32_t> thresholds, Markers markers,
              uint32_t first_word, uint32_t last_word, size_t vocabulary_size)
      : unigram_counts(vocabulary_size),
        longer_contexts(vocabulary_size),
        count_of_counts((thresholds.size() - 1) * (kHighestCount + 1)),
        windows_(windows),
        thresholds_(std::move(thresholds)),
        order_(thresholds_.size()),
        markers_(markers),
        rows_(windows.size / order_),
        place_of_word_(vocabulary_size, kNowhere) {
    contexts.reserve(rows_.size() * 2);
    successors.reserve(rows_.size() * 3);
    std::iota(rows_.begin(), rows_.end(), 0);
    if (order_ == 1) {
      for (const uint32_t word : windows) ++unigram_counts[word];
      rows_.clear();
    }
    sort_by_word(0, rows_.size(), 1);
    // Every word gets a context, since a transition must lead into its word's range of states.
    for (size_t word = first_word, begin = 0, end = 0; word < last_word; ++word, begin = end) {
      while (end < rows_.size() && rows_[end] >> 32 == word) ++end;
      add_context(begin, end, 1, word);
      for (const Tally& tally : tallies_) ++unigram_counts[tally.word];
      tallies_.clear();
    }
  }

 private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  struct Tally {
    uint32_t word, occurrences, adjusted;
  };

  uint32_t word_of(size_t row, size_t column) const {
    return windows_[static_cast<uint32_t>(rows_[row]) * order_ + column];
  }

  void sort_by_word(size_t begin, size_t end, size_t column) {
    for (size_t row = begin; row < end; ++row) rows_[row] = pack(word_of(row, column), rows_[row]);
    sort_by_high_half(rows_.data() + begin, end - begin, spare_);
  }

  // Adds the context that these windows share, and the longer contexts among them. The context's
  // successors are left at the end of `tallies_`, for its parent to sum.
  void add_context(size_t begin, size_t end, size_t length, uint32_t first_word) {
    const bool is_kept = length == 1 || end - begin > thresholds_[length - 1];
    const size_t number = contexts.size(), first_tally = tallies_.size();
    if (is_kept) contexts.emplace_back();
    const bool can_grow = length + 1 < order_ && first_word != markers_.start;
    if (can_grow) {
      sort_by_word(begin, end, length + 1);
      for (size_t child = begin, next = begin; child < end; child = next) {
        const uint32_t word = rows_[child] >> 32;
        while (next < end && rows_[next] >> 32 == word) ++next;
        add_context(child, next, length + 1, word);
      }
    } else {
      for (size_t row = begin; row < end; ++row) tallies_.push_back({word_of(row, 0), 1, 1});
    }
    // Each tally is now one window, or one longer context. So the number of a word's tallies is its
    // adjusted count: the plain count, or else the number of words that precede the n-gram.
    if (end - begin > 1) merge_tallies(first_tally);
    const View<Tally> merged{tallies_.data() + first_tally, tallies_.size() - first_tally};
    for (const Tally& tally : merged)
      ++count_of_counts[(length - 1) * (kHighestCount + 1) +
                        std::min(tally.adjusted, kHighestCount)];
    if (is_kept) contexts[number] = list_successors(merged, length);
  }

  void merge_tallies(size_t first) {
    size_t distinct = first;
    for (size_t at = first; at < tallies_.size(); ++at) {
      const Tally tally = tallies_[at];
      if (uint32_t& place = place_of_word_[tally.word]; place == kNowhere) {
        place = distinct;
        tallies_[distinct++] = {tally.word, tally.occurrences, 1};
      } else {
        tallies_[place].occurrences += tally.occurrences;
        ++tallies_[place].adjusted;
      }
    }
    tallies_.resize(distinct);
    for (size_t at = first; at < distinct; ++at) place_of_word_[tallies_[at].word] = kNowhere;
  }

  Context list_successors(View<Tally> tallies, uint32_t length) {
    const uint32_t first = successors.size();
    size_t kept = 0;
    for (const auto& [word, occurrences, adjusted] : tallies) {
      const bool is_kept = occurrences > thresholds_[length];
      successors.push_back({word, adjusted, is_kept});
      kept += is_kept;
      longer_contexts[word] += is_kept && length + 1 < order_ && word != markers_.end;
    }
    ngram_count += kept;
    slot_count += slots_for(kept);
    return {length, first, static_cast<uint32_t>(tallies.size)};
  }

  View<uint32_t> windows_;
  std::vector<uint32_t> thresholds_;
  size_t order_;
  Markers markers_;
  std::vector<uint64_t> rows_, spare_;  // The word to sort by, packed with the window's number.
  std::vector<Tally> tallies_;
  std::vector<uint32_t> place_of_word_;
};

}  // namespace smt
