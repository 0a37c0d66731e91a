// Stack decoding of one sentence, with cube pruning (Chiang 2007).
//
// Call advance() until finished(), and then read lattice(). If plugins have states, call propose()
// and commit() in place of each advance().
//
// Stack n holds the hypotheses that cover n source words. A grid pairs the nodes of an earlier
// stack that stand at the same position with the options of a span that they may take next. The
// cells of all grids are visited best first, by an estimate that leaves out the LM's context, until
// that estimate falls a margin below the beam. Cells with nearly equal estimates form a band. Each
// step of scoring runs over a whole band, so that the cache misses of its cells overlap.
#pragma once

#include <cmath>
#include <optional>

#include "scoring/future_cost.h"
#include "scoring/lm_scorer.h"
#include "stack/lattice.h"
#include "stack/levels.h"
#include "stack/node_contexts.h"
#include "stack/open_stack.h"

namespace smt {

struct Reach;

struct Candidate {
  Arc arc;
  uint32_t arrival;  // The number of the position that the hypothesis arrives at.
  uint32_t lm_state, hint_state;
  float rank;
  Orientation backward;
};

// Buffers that a thread reuses from stack to stack.
struct Workspace {
  struct Grid {
    uint32_t group, parents_end;
    Span span;
    OptionRange options;
    ByOrientation outlook;
    float distortion;
    float offset;  // A cell's estimate is this plus the parent's score and the option's ceiling.
    Orientation backward, forward;
    uint32_t arrival;
  };
  // The bands of the two cells that a cell leads to.
  struct Neighbours {
    uint32_t next_option, next_parent;
  };

  explicit Workspace(const System& system) {
    if (NodeContexts::suits(system)) return;
    for (const NgramModel& lm : system.lms) lms.emplace_back(lm);
  }

  std::vector<CachedLm> lms;  // For LmScorer, which scores where NodeContexts cannot.
  std::vector<Grid> grids;
  BandQueue<Cell> queue;
  Sieve<Neighbours> neighbours;
  Visits visits;
  LevelBeam beam;
  IndexMap arrival_numbers{128};  // By signature.
  OpenStack stack;
};

class Search {
 public:
  Search(const System& system, const SentenceOptions& options);

  bool finished() const { return covered_ == options_.length(); }
  bool next_is_final() const { return covered_ + 1 == options_.length(); }
  const Lattice& lattice() const { return lattice_; }

  // Fills the next stack with the standard features alone.
  void advance(Workspace& work);

  // propose() and commit() are the two halves of advance(), between which plugins score the
  // candidates. commit() takes a weighted score and a recombination key for each candidate, and
  // appends the candidates to the lattice's arcs in order.
  void propose(Workspace& work);
  const std::vector<Candidate>& candidates() const { return candidates_; }
  // Adds the unweighted standard features of each candidate's last step to a row of `values`.
  void add_candidate_values(float* values) const;
  void commit(Workspace& work, const float* scores, const uint64_t* keys);

  // The first node that can still be extended. All later nodes can be extended too.
  uint32_t first_live_node() const;

 private:
  // Nodes of one stack that stand at the same position, best first.
  struct Group {
    Position position;
    uint32_t begin, end;
    ByOrientation best;
  };

  void lay_out_grids(Workspace& work);
  void add_grid(Workspace& work, uint32_t group, Span span, OptionRange options);
  template <class Accept>
  void explore(Workspace& work, const Reach& reach, Accept accept);
  void queue_corners(Workspace& work);
  void collect_visits(Workspace& work, uint32_t band, float hopeless, size_t most);
  void score_by_hints(Visits& visits) const;
  void score_by_lms(Workspace& work, float hopeless);
  void number_arrival(Workspace& work, Workspace::Grid& grid);
  // Returns the rank that the candidate's node had before, or kImpossible if it is new.
  float recombine(Workspace& work, const Candidate& candidate, uint64_t plugin_key);
  void close_stack(Workspace& work);

  const System& system_;
  const SentenceOptions& options_;
  FutureCost future_;
  LmScorer lms_;
  std::optional<NodeContexts> contexts_;
  const HintScorer* hints_;
  std::vector<uint32_t> hint_states_;  // By node, if the sentence has hints.
  BlockStacks blocks_;
  Lattice lattice_;
  std::vector<Group> groups_;
  std::vector<uint32_t> first_group_;  // By stack, with one more for the end.
  std::vector<Position> arrivals_;     // Those of the stack that is being filled.
  std::vector<Candidate> candidates_;
  LevelScale scale_;
  int32_t covered_ = 0;
};

}  // namespace smt
