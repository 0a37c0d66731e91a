// CKY decoding of one sentence, with cube pruning (Chiang 2007).
//
// Call propose() and commit() in turn until finished(), and then read forest(). Each turn fills the
// cells of one span width. Between the two calls, plugins may add their scores to candidates().
//
// A grid pairs the items of the two parts of a split. Each side is sorted by its score together
// with its share of the seam, so that only the LMs and the plugins can upset the grid's order.
#pragma once

#include "chart/forest.h"
#include "chart/seams.h"

namespace smt {

struct ChartSettings {
  int32_t span_limit;
  size_t lm_order;
  bool has_join_plugins;
};

// How much of each cell a search keeps. The margin grows with the beam.
struct CellLimits {
  size_t beam = SIZE_MAX, proposals = SIZE_MAX;
  float margin = -kImpossible;  // How far an item may rank below the best of its cell.

  CellLimits(const System& system, const ChartSettings& settings, size_t cell_count);
};

class Chart {
 public:
  // A cell of the width that is being filled, and where its candidates end.
  struct OpenCell {
    Span span;
    size_t end;
  };

  // `options` must have been ranked. Plugins know option n as node `first_node + n`.
  Chart(const System& system, const SentenceOptions& options, const ChartSettings& settings,
        int64_t first_node);

  bool finished() const { return width_ == options_.length(); }
  const Forest& forest() const { return forest_; }
  const std::vector<OpenCell>& open_cells() const { return open_cells_; }
  std::vector<ChartCandidate>& candidates() { return candidates_; }

  void propose();
  void commit();

  // Where in the source the two parts of a join over `span` meet.
  int32_t middle_of(const ChartCandidate& join, Span span) const;

 private:
  struct Part {
    float estimate;
    uint32_t item;
  };
  // The items of a cell in the four roles that they can have in a join, best first.
  struct Cell {
    std::array<ItemRange, 4> roles;  // Ranges of `parts_`.

    ItemRange& role(bool inverted, bool is_second) { return roles[2 * inverted + is_second]; }
  };
  struct Grid {
    Split split;
    ItemRange firsts, seconds;
  };
  // A scored place in a grid, whose neighbours have not been scored yet.
  struct Visit {
    ChartCandidate candidate;
    uint32_t grid, first, second;
  };

  void propose_phrases(Span span);
  void propose_joins(Span span, float best);
  void visit(Span span, uint32_t grid, uint32_t first, uint32_t second);
  void start_sentence(Outline& outline, float& score);
  void rank(Span span, ChartCandidate& candidate);
  float expected_before(Span span, const Outline& outline) const;
  void sort_into_roles(Span span, ItemRange items);

  const SentenceOptions& options_;
  Grammar grammar_;
  Seams seams_;
  TargetTexts texts_;
  CellLimits limits_;
  bool has_join_plugins_;
  int64_t first_node_;
  int32_t width_ = 0;  // Of the widest cells that are complete.
  Forest forest_;
  std::vector<Cell> cells_;
  std::vector<Part> parts_;
  std::vector<int32_t> width_of_item_;
  std::vector<OpenCell> open_cells_;
  std::vector<ChartCandidate> candidates_;
  std::vector<Grid> grids_;
  std::vector<Visit> visits_;
  std::vector<std::pair<float, uint32_t>> frontier_;  // A heap of visits, by rank.
};

}  // namespace smt
