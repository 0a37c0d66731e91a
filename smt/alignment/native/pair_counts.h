// The expected counts of word pairs, and adding them up.
//
// The counts of one source word are added in a `RowSums`, which is a dense array over the target
// words. Shards hand their counts to the M-step as lists of `PairCount`, and `summed` merges these.
#pragma once

#include <algorithm>

#include "common/views.h"

namespace smt {

// In the forward direction, source words generate target words.
enum Direction { kForward, kReverse };

struct PairCount {
  int32_t source, target;
  int64_t count[2];  // In fixed point, by direction.
};

class RowSums {
 public:
  explicit RowSums(size_t target_words) : sums_(target_words) {}

  // Adds count_of(k) to the pair with target_of(k), for each k below `size`.
  template <class Target, class Count>
  void add(size_t size, Target target_of, Count count_of) {
    Sum* sums = sums_.data();
    for (size_t first = 0; first < size; first += 64) {
      // Late in training few cells have a count. A mask finds them without a branch for each cell.
      uint64_t has_count = 0;
      for (size_t k = std::min(first + 64, size); k-- > first;)
        has_count = 2 * has_count + ((count_of(k)[kForward] | count_of(k)[kReverse]) != 0);
      uint64_t is_new = 0;
      for (; has_count; has_count &= has_count - 1) {
        const int bit = __builtin_ctzll(has_count);
        Sum& sum = sums[target_of(first + bit)];
        is_new |= uint64_t{!(sum.forward | sum.reverse)} << bit;
        sum = {sum.forward + count_of(first + bit)[kForward],
               sum.reverse + count_of(first + bit)[kReverse]};
      }
      for (; is_new; is_new &= is_new - 1)
        targets_.push_back(target_of(first + __builtin_ctzll(is_new)));
    }
  }

  // Appends the pairs that have a count, in the order in which they got one, and starts a new row.
  void end_row(int32_t source, std::vector<PairCount>& pairs) {
    for (int32_t target : targets_) {
      pairs.push_back({source, target, {sums_[target].forward, sums_[target].reverse}});
      sums_[target] = {};
    }
    targets_.clear();
  }

 private:
  struct Sum {
    int64_t forward, reverse;
  };

  std::vector<Sum> sums_;
  std::vector<int32_t> targets_;
};

// Returns each word pair once, sorted by source word. If `pairs` lists the shards in the order of
// the corpus, the result is the same wherever the shards were cut.
inline std::vector<PairCount> summed(View<PairCount> pairs, size_t target_words) {
  std::vector<View<PairCount>> runs;
  for (const PairCount& pair : pairs) {
    if (runs.empty() || runs.back()[0].source != pair.source) runs.push_back({&pair, 0});
    ++runs.back().size;
  }
  std::stable_sort(runs.begin(), runs.end(),
                   [](const auto& a, const auto& b) { return a[0].source < b[0].source; });
  std::vector<PairCount> sums;
  sums.reserve(pairs.size);
  RowSums row(target_words);
  for (size_t number = 0; number < runs.size(); ++number) {
    const View<PairCount> run = runs[number];
    row.add(
        run.size, [&](size_t k) { return run[k].target; }, [&](size_t k) { return run[k].count; });
    if (number + 1 == runs.size() || runs[number + 1][0].source != run[0].source)
      row.end_row(run[0].source, sums);
  }
  return sums;
}

}  // namespace smt
