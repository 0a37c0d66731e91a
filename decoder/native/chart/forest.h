// The search graph of a chart search.
//
// A search scores the candidates of a cell, and hands them to add_cell(), which recombines and
// prunes them. BestTrees then follows the edges down from the last item.
#pragma once

#include "chart/grammar.h"
#include "chart/target_texts.h"

namespace smt {

constexpr uint32_t kNoItem = UINT32_MAX, kNoEdge = UINT32_MAX;

// One way to make an item: a join of two items in target order, or a phrase.
struct Edge {
  uint32_t first, second;  // A phrase has its option in `first`, and kNoItem in `second`.
  float score;             // Of the best tree through this edge.
  uint32_t next = kNoEdge;

  bool is_phrase() const { return second == kNoItem; }
};

// All that later joins can see of a translation, apart from what plugins keep.
struct Outline {
  TargetText text;
  uint32_t first_option, last_option;
  Rule rule;

  uint64_t hash() const {
    return hash_more(
        hash_more(scramble(pack(text.opening, text.context)), pack(first_option, last_option)),
        static_cast<uint64_t>(rule));
  }
};

struct Item {
  Outline outline;
  float score;
  uint32_t first_edge;
  int64_t node;  // The number by which Python knows the plugins' states of the best edge.
};

struct ChartCandidate {
  Outline outline;
  Edge edge;
  float rank;  // The score, plus an estimate of what depends on the rest of the sentence.
  int64_t node = 0;
  uint64_t plugin_key = 0;
};

struct ItemRange {
  uint32_t begin = 0, end = 0;
};

class Forest {
 public:
  std::vector<Item> items;  // If the search has found a translation, the last is the goal.
  std::vector<Edge> edges;

  // Makes at most `beam` items, best first, of the candidates within `margin` of the best.
  ItemRange add_cell(ChartCandidate* first, ChartCandidate* last, size_t beam, float margin) {
    by_rank_.clear();
    for (auto* at = first; at != last; ++at) by_rank_.emplace_back(-at->rank, at - first);
    std::sort(by_rank_.begin(), by_rank_.end());
    by_state_.clear();
    const uint32_t begin = items.size();
    for (const auto& [cost, place] : by_rank_) {
      if (cost > by_rank_.front().first + margin) break;
      const ChartCandidate& candidate = first[place];
      const uint64_t state = hash_more(candidate.outline.hash(), candidate.plugin_key);
      const bool has_room = items.size() - begin < beam;
      const uint32_t item =
          has_room ? by_state_.insert(state, items.size()) : by_state_.find(state);
      if (item == IndexMap::kAbsent) continue;
      if (item == items.size())
        items.push_back({candidate.outline, candidate.edge.score, kNoEdge, candidate.node});
      add_edge(items[item], candidate.edge);
    }
    return {begin, static_cast<uint32_t>(items.size())};
  }

  // Makes one item of all the translations of the whole sentence.
  void add_goal(const ChartCandidate* first, const ChartCandidate* last) {
    Item& goal = items.emplace_back(Item{{}, kImpossible, kNoEdge, 0});
    for (; first != last; ++first) add_edge(goal, first->edge);
  }

 private:
  void add_edge(Item& item, Edge edge) {
    item.score = std::max(item.score, edge.score);
    edge.next = std::exchange(item.first_edge, edges.size());
    edges.push_back(edge);
  }

  std::vector<std::pair<float, uint32_t>> by_rank_;
  IndexMap by_state_{128};
};

}  // namespace smt
