// The search graph of one sentence.
//
// A search calls add_arc() for every hypothesis that it keeps, and appends a stack's nodes once the
// stack is complete. BestPaths then follows the arcs back from the last node.
#pragma once

#include <utility>

#include "options/system.h"
#include "stack/branch_free.h"
#include "tables/reordering.h"

namespace smt {

constexpr uint32_t kNoArc = UINT32_MAX;

// One way to reach a node: a parent extended by an option.
struct Arc {
  uint32_t parent, option;
  float score;              // The best path through this arc, without its forward score.
  uint32_t next;            // Another arc into the same node.
  Orientation orientation;  // Which of the parent's forward scores this step pays.
};

// A node holds recombined hypotheses. A phrase's forward reordering score depends on the step after
// it, so the node keeps its best score for each orientation of that step. Hypotheses that differ
// only in their forward scores can then recombine without any loss.
struct Node {
  ByOrientation score;
  float rank;  // The best score plus future cost.
  uint32_t lm_state;
  uint32_t first_arc;
  uint32_t best_arc;  // The arc that gave `rank`. The node takes that arc's plugin states.

  static Node unreached(uint32_t lm_state) {
    return {{kImpossible, kImpossible, kImpossible, kImpossible},
            kImpossible,
            lm_state,
            kNoArc,
            kNoArc};
  }
};

struct Lattice {
  static constexpr uint32_t kRoot = 0;

  std::vector<Node> nodes;  // When search has finished, the last is the goal.
  std::vector<Arc> arcs;

  // `node` is not in `nodes` yet. `forward` holds the forward scores of the arc's option.
  void add_arc(Node& node, const Arc& arc, const ByOrientation& forward, float rank) {
    for (int orientation = 0; orientation < kOrientations; ++orientation)
      node.score[orientation] = std::max(node.score[orientation], arc.score + forward[orientation]);
    const uint32_t next = std::exchange(node.first_arc, arcs.size());
    // Copying the arc whole would wait for the separate writes that have just made it.
    Arc& added = arcs.emplace_back();
    added.parent = arc.parent;
    added.option = arc.option;
    added.score = arc.score;
    added.next = next;
    added.orientation = arc.orientation;
    node.best_arc = choose(rank > node.rank, node.first_arc, node.best_arc);
    node.rank = std::max(node.rank, rank);
  }
};

}  // namespace smt
