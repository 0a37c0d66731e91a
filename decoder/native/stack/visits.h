// The pairs of a node and an option that the search is scoring.
#pragma once

#include "stack/branch_free.h"

namespace smt {

struct Cell {
  uint32_t grid, parent, option;
};

// The LMs and the hints add to the score, and move the two states past the option.
struct Visit {
  Cell cell;
  float score;
  float ahead;  // The best forward score and future cost.
  uint32_t lm_state, hint_state;
  float rank;  // The latest estimate of the whole score plus `ahead`.
};

using Visits = Sieve<Visit>;

inline void drop_below(float least_rank, Visits& visits) {
  visits.keep_if([=](const Visit& visit) { return visit.rank >= least_rank; });
}

}  // namespace smt
