// The chart search of a Batch, which holds the sentences and their options.
//
// The methods are called in one of three orders:
//
//   Without plugins that score joins:   search()
//   Forced:                             force()
//   With such plugins:                  propose() and commit() in turn, once for each word of the
//                                       longest sentence, and finally search()
#pragma once

#include "chart/chart.h"
#include "stack/batch.h"

namespace smt {

// The batch's options are the first nodes. Joins get the next numbers as they are proposed.
struct ProposedJoins {
  std::vector<int64_t> first, second;  // Nodes, in target order.
  std::vector<uint8_t> inverted;
  std::vector<int32_t> sentence, start, middle, stop;
};

class Charts {
 public:
  Charts(Batch& batch, const ChartSettings& settings)
      : batch_(batch),
        settings_(settings),
        charts_(batch.size()),
        first_proposals_(batch.size()),
        node_count_(batch.option_count()) {}

  // Runs the rest of the search, and returns the `count` best translations of each sentence.
  Results search(size_t count);
  // As Batch::force(), but the totals leave out only the LMs.
  Results force(const std::vector<std::vector<std::string>>& translations, size_t count);

  ProposedJoins propose();
  // Takes the plugins' weighted score and recombination key of each proposed join.
  void commit(View<float> scores, View<uint64_t> keys);

 private:
  Chart& chart_of(size_t sentence);
  template <class Spell>
  void keep_trees(size_t sentence, const Forest& forest, Spell spell, size_t count);

  Batch& batch_;
  ChartSettings settings_;
  std::vector<std::optional<Chart>> charts_;
  std::vector<size_t> first_proposals_;
  size_t node_count_, proposal_count_ = 0;
};

}  // namespace smt
