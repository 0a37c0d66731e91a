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
  explicit RowSums(size_t target_words) : sums_(target_words), targets_(target_words + 1) {}

  // At least one of the two counts must be positive.
  void add(int32_t target, int64_t forward, int64_t reverse) {
    Sum& sum = sums_[target];
    targets_[counted_] = target;
    counted_ += !(sum.forward | sum.reverse);
    sum = {sum.forward + forward, sum.reverse + reverse};
  }

  // Appends the pairs that have a count, in the order in which they got one, and starts a new row.
  void end_row(int32_t source, std::vector<PairCount>& pairs) {
    for (int32_t target : View<int32_t>{targets_.data(), counted_}) {
      pairs.push_back({source, target, {sums_[target].forward, sums_[target].reverse}});
      sums_[target] = {};
    }
    counted_ = 0;
  }

 private:
  struct Sum {
    int64_t forward, reverse;
  };

  std::vector<Sum> sums_;
  std::vector<int32_t> targets_;
  uint32_t counted_ = 0;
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
    for (const PairCount& pair : run)
      row.add(pair.target, pair.count[kForward], pair.count[kReverse]);
    if (number + 1 == runs.size() || runs[number + 1][0].source != run[0].source)
      row.end_row(run[0].source, sums);
  }
  return sums;
}

}  // namespace smt
