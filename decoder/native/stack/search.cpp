#include "stack/search.h"

#include "scoring/feature_values.h"

namespace smt {
namespace {

constexpr uint32_t kNoArrival = UINT32_MAX;
// The scale starts this many levels above the best estimate, since context can raise an LM score.
constexpr int kHeadroom = 32;
// The number of levels in one unit of score. The unit is the sum of the weights' absolute values.
constexpr float kLevelsPerUnit = 32;

}  // namespace

// How far the search looks. All these limits grow with the beam. The constants gave the best
// model score for the time spent on the benchmark systems.
struct Reach {
  size_t capacity = SIZE_MAX;
  size_t cells = SIZE_MAX;
  int width = kLevels, widest = kLevels;  // In levels below the best candidate.
  float margin = -kImpossible;            // What the LMs' context may add to an estimate.
  // A beam that is far from full is cheap, so it can afford to try poorer estimates. This much is
  // added to the margin while the beam is empty.
  float margin_if_empty = 0;

  // `is_wide` is for candidates that others will choose among: plugins, or an n-best list.
  Reach(const System& system, size_t size, bool is_wide) {
    if (size == 0) return;
    const float doublings = std::log2(size + 1.0f);
    capacity = size;
    cells = 40 * size;
    widest = static_cast<int>(kLevelsPerUnit * (0.8f + 0.15f * doublings));
    width = is_wide ? widest : static_cast<int>(kLevelsPerUnit * (0.35f + 0.15f * doublings));
    margin = 0;
    for (size_t lm = 0; lm < system.lms.size(); ++lm)
      margin += 0.35f * doublings * std::abs(system.weights[system.columns.lms + lm]);
    if (!is_wide) margin_if_empty = 0.4f * system.settings.score_scale;
  }
};

Search::Search(const System& system, const SentenceOptions& options)
    : system_(system),
      options_(options),
      future_(system, options),
      lms_(system),
      hints_(options.hint_scorer()),
      hint_states_{HintedNgrams::kRoot} {
  const size_t expected = std::min<size_t>(system.settings.beam, 256) * options.length();
  lattice_.nodes.reserve(expected);
  lattice_.arcs.reserve(3 * expected);
  lattice_.nodes.push_back({{0, 0, 0, 0}, 0, lms_.start(), kNoArc, kNoArc});
  if (NodeContexts::suits(system))
    contexts_.emplace(system, options, expected + 1).add(lattice_.nodes);
  groups_.push_back({Position{}, 0, 1, {0, 0, 0, 0}});
  first_group_ = {0, 1};
  scale_.step = system.settings.score_scale / kLevelsPerUnit;
  scale_.per_step = 1 / scale_.step;
}

void Search::advance(Workspace& work) {
  const bool is_final = next_is_final();
  const Reach reach(system_, system_.settings.beam, is_final);
  explore(work, reach, [&](const Candidate& candidate, int level) {
    const float before = recombine(work, candidate, 0);
    // The last stack is a single goal node, so there the beam counts arcs instead of nodes.
    const bool is_counted = (before != kImpossible) & !is_final;
    const int level_before = scale_.level(before);
    work.beam.remove_if(is_counted, level_before);
    work.beam.add(is_final ? level : std::min(level, level_before));
  });
  close_stack(work);
}

void Search::propose(Workspace& work) {
  const size_t wanted = system_.settings.beam * system_.settings.proposals;
  candidates_.clear();
  const Reach reach(system_, wanted, true);
  explore(work, reach, [&](const Candidate& candidate, int level) {
    candidates_.push_back(candidate);
    work.beam.add(level);
  });
  auto outside = [&](const Candidate& c) { return scale_.level(c.rank) > work.beam.worst(); };
  candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(), outside),
                    candidates_.end());
  if (wanted == 0 || candidates_.size() <= wanted) return;
  std::nth_element(candidates_.begin(), candidates_.begin() + wanted, candidates_.end(),
                   [](const Candidate& a, const Candidate& b) { return a.rank > b.rank; });
  candidates_.resize(wanted);
}

void Search::add_candidate_values(float* values) const {
  for (const Candidate& candidate : candidates_) {
    const Node& parent = lattice_.nodes[candidate.arc.parent];
    const Option& option = options_[candidate.arc.option];
    const Option* previous =
        parent.best_arc == kNoArc ? nullptr : &options_[lattice_.arcs[parent.best_arc].option];
    add_step_values(system_, previous, option, candidate.backward, candidate.arc.orientation,
                    values);
    for (size_t lm = 0; lm < system_.lms.size(); ++lm) {
      uint32_t state = lms_.state_of(lm, parent.lm_state);
      values[system_.columns.lms + lm] +=
          kLn10 * score_in_context(system_.lms[lm], lm, state, option, next_is_final());
    }
    if (hints_) {
      uint32_t state = hint_states_[candidate.arc.parent];
      hints_->add_values(state, option.id, option, values);
    }
    values += system_.columns.count;
  }
}

void Search::commit(Workspace& work, const float* scores, const uint64_t* keys) {
  for (size_t at = 0; at < candidates_.size(); ++at) {
    Candidate& candidate = candidates_[at];
    const float correction = scores[at] - options_[candidate.arc.option].plugin_estimate;
    candidate.arc.score += correction;
    candidate.rank += correction;
    recombine(work, candidate, keys[at]);
  }
  candidates_.clear();
  close_stack(work);
}

uint32_t Search::first_live_node() const {
  if (finished()) return lattice_.nodes.size();
  return groups_[first_group_[std::max(0, covered_ + 1 - options_.longest_span())]].begin;
}

void Search::lay_out_grids(Workspace& work) {
  work.grids.clear();
  const int32_t limit = system_.settings.distortion_limit, stack = covered_ + 1;
  for (int32_t length = 1; length <= std::min(stack, options_.longest_span()); ++length) {
    for (uint32_t group = first_group_[stack - length]; group < first_group_[stack - length + 1];
         ++group) {
      const Position& from = groups_[group].position;
      const int32_t gap = from.coverage.first_gap;
      // A phrase that skips the first gap must end close enough to jump back to it.
      const int32_t last_start = std::min({std::max(gap, gap + limit - length),
                                           from.last.stop + limit, options_.length() - length});
      for (int32_t start = std::max(gap, from.last.stop - limit); start <= last_start; ++start) {
        const Span span{start, start + length};
        const OptionRange options = options_.of(span);
        if (!options.empty() && !from.coverage.overlaps(span) &&
            options_.constraints().is_due(from.coverage, span))
          add_grid(work, group, span, options);
      }
    }
  }
}

void Search::add_grid(Workspace& work, uint32_t group, Span span, OptionRange options) {
  const Position& from = groups_[group].position;
  const ByOrientation outlook =
      next_is_final() ? ByOrientation{} : future_.outlook(from.coverage.with(span), span);
  const float distortion = -system_.distortion_weight() * std::abs(span.start - from.last.stop);
  work.grids.push_back({group, groups_[group].end, span, options, outlook, distortion,
                        distortion + best_of(outlook),
                        system_.reordering.backward(from, span, blocks_),
                        system_.reordering.forward(from, span), kNoArrival});
}

// Many grids never yield a candidate, so a grid's arrival is worked out only once it is needed.
inline void Search::number_arrival(Workspace& work, Workspace::Grid& grid) {
  if (grid.arrival != kNoArrival) return;
  const Position to = system_.reordering.after(groups_[grid.group].position, grid.span, blocks_);
  grid.arrival = work.arrival_numbers.insert(system_.reordering.signature(to), arrivals_.size());
  if (grid.arrival == arrivals_.size()) arrivals_.push_back(to);
}

// Sets the stack's scale by the best corner of any grid, and queues all corners.
void Search::queue_corners(Workspace& work) {
  auto corner = [&](const Workspace::Grid& grid) {
    return groups_[grid.group].best[grid.forward] + grid.offset +
           options_[grid.options.begin].ceiling[grid.backward];
  };
  scale_.top = kImpossible;
  for (const auto& grid : work.grids) scale_.top = std::max(scale_.top, corner(grid));
  scale_.top += kHeadroom * scale_.step;
  work.queue.clear();
  for (uint32_t at = 0; at < work.grids.size(); ++at) {
    const auto& grid = work.grids[at];
    work.queue.push(scale_.band(corner(grid)), {at, groups_[grid.group].begin, grid.options.begin});
  }
}

// A cell leads to the next option after the same parent, and the first cell of a row also leads to
// the next parent. Those cells may be in the same band, so the band is walked in waves, until it is
// empty or `most` cells have been visited.
void Search::collect_visits(Workspace& work, uint32_t band, float hopeless, size_t most) {
  const bool is_final = next_is_final();
  const LevelScale scale = scale_;
  const Node* nodes = lattice_.nodes.data();
  const Option* options = options_.all().data();
  Visits& visits = work.visits;
  visits.clear();
  while (!work.queue.is_empty(band) && visits.size() < most) {
    const size_t first = visits.size();
    work.queue.drain(band, [&](const Cell& cell) { visits.extend(1)->cell = cell; });
    const size_t count = visits.size() - first;
    work.neighbours.clear();
    Workspace::Neighbours* neighbours = work.neighbours.extend(count);
    Visit* wave = &visits[first];
    for (size_t at = 0; at < count; ++at) {
      Visit& visit = wave[at];
      const Cell cell = visit.cell;
      const Workspace::Grid& grid = work.grids[cell.grid];
      auto band_of = [&](bool exists, uint32_t parent, uint32_t option) {
        const float estimate = nodes[parent].score[grid.forward] + grid.offset +
                               options[option].ceiling[grid.backward];
        return choose(exists & (estimate >= hopeless), std::max(band, scale.band(estimate)),
                      kNoBand);
      };
      const bool has_next_option = cell.option + 1 < grid.options.end;
      const bool has_next_row =
          (cell.option == grid.options.begin) & (cell.parent + 1 < grid.parents_end);
      neighbours[at] = {band_of(has_next_option, cell.parent, cell.option + has_next_option),
                        band_of(has_next_row, cell.parent + has_next_row, cell.option)};

      const Node& parent = nodes[cell.parent];
      const Option& option = options[cell.option];
      const float entered =
          parent.score[grid.forward] + grid.distortion + option.backward[grid.backward];
      ByOrientation onward;
      for (int way = 0; way < kOrientations; ++way)
        onward[way] = option.forward[way] + grid.outlook[way];
      visit.score = entered + option.fixed;
      visit.ahead = is_final ? 0 : best_of(onward);
      visit.rank = entered + option.isolated + visit.ahead;
      visit.lm_state = parent.lm_state;
      visit.hint_state = HintedNgrams::kRoot;
    }
    for (size_t at = 0; at < count; ++at) {
      const auto [grid, parent, option] = wave[at].cell;
      work.queue.push(neighbours[at].next_option, {grid, parent, option + 1});
      work.queue.push(neighbours[at].next_parent, {grid, parent + 1, option});
    }
  }
}

void Search::score_by_hints(Visits& visits) const {
  for (Visit& visit : visits) {
    const Option& option = options_[visit.cell.option];
    visit.hint_state = hint_states_[visit.cell.parent];
    visit.score += hints_->in_context(visit.hint_state, option.id, option.length);
  }
}

// Drops the visits whose rank is below `hopeless` once their first word is scored in context.
void Search::score_by_lms(Workspace& work, float hopeless) {
  if (contexts_) return contexts_->score(work.visits, hopeless, next_is_final());
  for (const Visit& visit : work.visits)
    lms_.prefetch(work.lms, visit.lm_state, options_[visit.cell.option], 0);
  work.visits.keep_if([&](const Visit& visit) {
    const Option& option = options_[visit.cell.option];
    uint32_t state = visit.lm_state;
    const bool is_kept =
        visit.score + lms_.glance(work.lms, state, option) + visit.ahead >= hopeless;
    if (is_kept) lms_.prefetch(work.lms, state, option, 1);
    return is_kept;
  });
  for (Visit& visit : work.visits)
    visit.score +=
        lms_.extend(work.lms, visit.lm_state, options_[visit.cell.option], next_is_final());
}

template <class Accept>
void Search::explore(Workspace& work, const Reach& reach, Accept accept) {
  arrivals_.clear();
  work.arrival_numbers.clear();
  lay_out_grids(work);
  if (work.grids.empty()) return;  // Every hypothesis must take a longer term.
  queue_corners(work);
  work.beam.reset(reach.capacity, reach.width, reach.widest);
  auto edge_at = [&](int level) {
    return level == kLevels - 1 ? kImpossible : scale_.floor(level);
  };
  for (size_t band = 0, cells = 0; band < kBands && cells < reach.cells; ++band) {
    if (work.queue.is_empty(band)) continue;
    const int worst = work.beam.worst();
    const float edge = edge_at(worst);
    const float hopeless = edge_at(work.beam.worst_within_width()) - reach.margin -
                           reach.margin_if_empty * work.beam.empty_share();
    if (scale_.ceiling_of_band(band) < hopeless) return;
    collect_visits(work, band, hopeless, reach.cells - cells);
    cells += work.visits.size();
    drop_below(hopeless, work.visits);
    if (hints_) score_by_hints(work.visits);
    score_by_lms(work, edge);
    for (Visit& visit : work.visits) visit.rank = visit.score + visit.ahead;
    drop_below(edge, work.visits);
    for (const Visit& visit : work.visits) number_arrival(work, work.grids[visit.cell.grid]);
    for (const auto& [cell, score, ahead, lm_state, hint_state, rank] : work.visits) {
      const Workspace::Grid& grid = work.grids[cell.grid];
      accept({{cell.parent, cell.option, score, kNoArc, grid.forward},
              grid.arrival,
              lm_state,
              hint_state,
              rank,
              grid.backward},
             std::min(scale_.level(rank), worst));
    }
    work.beam.tighten();
  }
}

inline float Search::recombine(Workspace& work, const Candidate& candidate, uint64_t plugin_key) {
  const uint64_t key = next_is_final() ? 0
                                       : hash_more(scramble(candidate.arrival) + plugin_key,
                                                   pack(candidate.hint_state, candidate.lm_state));
  Node& node =
      work.stack.node_for(key, candidate.arrival, candidate.lm_state, candidate.hint_state);
  const float before = node.rank;
  lattice_.add_arc(node, candidate.arc, options_[candidate.arc.option].forward, candidate.rank);
  return before;
}

void Search::close_stack(Workspace& work) {
  uint32_t last_arrival = kNoArrival;
  for (const uint32_t number : work.stack.survivors(system_.settings.beam, arrivals_.size())) {
    const auto& [node, arrival, hint_state, key] = work.stack[number];
    const uint32_t id = lattice_.nodes.size();
    lattice_.nodes.push_back(node);
    if (hints_) hint_states_.push_back(hint_state);
    if (arrival != last_arrival) groups_.push_back({arrivals_[arrival], id, id, node.score});
    last_arrival = arrival;
    Group& group = groups_.back();
    ++group.end;
    for (int orientation = 0; orientation < kOrientations; ++orientation)
      group.best[orientation] = std::max(group.best[orientation], node.score[orientation]);
  }
  first_group_.push_back(groups_.size());
  ++covered_;
  if (contexts_ && !finished()) contexts_->add(lattice_.nodes);
  work.stack.clear();
}

}  // namespace smt
