// The best trees of a forest that have distinct spellings.
//
// After a search, call BestTrees(forest, spell).take(count).
//
// This is the lazy k-best enumeration of Huang and Chiang (2005). As in the stack search, repeated
// spellings are removed at every item rather than at the goal.
#pragma once

#include <deque>

#include "chart/forest.h"

namespace smt {

// A polynomial hash of a sequence, from which the hash of two joined sequences follows.
struct Spelling {
  uint64_t hash = 0, shift = 1;

  static Spelling of(uint64_t symbol) { return {scramble(symbol + 1), 0x9e3779b97f4a7c15ULL}; }
  Spelling then(Spelling next) const { return {hash * next.shift + next.hash, shift * next.shift}; }
};

struct Tree {
  float score;
  std::vector<uint32_t> options;  // In target order.
};

// spell(option) gives the Spelling of a phrase.
template <class Spell>
class BestTrees {
 public:
  BestTrees(const Forest& forest, Spell spell) : forest_(forest), spell_(spell) {}

  std::vector<Tree> take(size_t count) {
    const uint32_t goal = vertex_at(forest_.items.size() - 1);
    std::vector<Tree> trees;
    while (trees.size() < count && reach(goal, trees.size()))
      trees.push_back(trace(goal, trees.size()));
    return trees;
  }

 private:
  // An edge, with the rank of the tree that each of its two parts takes.
  struct Choice {
    float score;
    uint32_t edge;
    std::array<uint32_t, 2> ranks;

    bool operator<(const Choice& other) const {
      return score != other.score ? score < other.score : edge > other.edge;
    }
  };
  struct RankedTree {
    Choice choice;
    std::array<uint32_t, 2> parts;  // Vertices.
    Spelling spelling;
  };
  struct Vertex {
    std::vector<RankedTree> ranked;
    std::vector<Choice> heap;
    bool owes_successors = false;  // Whether the choices after `last` have yet to join the heap.
    RankedTree last{};

    bool settled(size_t rank) const {
      return rank < ranked.size() || (heap.empty() && !owes_successors);
    }
  };

  uint32_t vertex_at(uint32_t item) {
    const uint32_t id = vertex_ids_.insert(item, vertices_.size());
    if (id < vertices_.size()) return id;
    auto& heap = vertices_.emplace_back().heap;
    for (uint32_t at = forest_.items[item].first_edge; at != kNoEdge; at = forest_.edges[at].next)
      heap.push_back({forest_.edges[at].score, at, {0, 0}});
    std::make_heap(heap.begin(), heap.end());
    return id;
  }

  // Whether the vertex has a tree of this rank. Iterative, since a long line has a deep tree.
  bool reach(uint32_t goal, size_t goal_rank) {
    wanted_.assign(1, {goal, goal_rank});
    while (!wanted_.empty()) {
      const auto [id, rank] = wanted_.back();
      if (vertices_[id].settled(rank))
        wanted_.pop_back();
      else if (vertices_[id].owes_successors)
        push_successors(vertices_[id]);
      else
        pop_best(id);
    }
    return goal_rank < vertices_[goal].ranked.size();
  }

  bool must_wait_for(uint32_t vertex, size_t rank) {
    if (vertices_[vertex].settled(rank)) return false;
    wanted_.emplace_back(vertex, rank);
    return true;
  }

  // The first part moves on only while the second has its best tree, so no choice comes up twice.
  void push_successors(Vertex& vertex) {
    const auto& [choice, parts, spelling] = vertex.last;
    const size_t first_moving = choice.ranks[1] == 0 ? 0 : 1;
    for (size_t side = first_moving; side < 2; ++side)
      if (must_wait_for(parts[side], choice.ranks[side] + 1)) return;
    vertex.owes_successors = false;
    for (size_t side = first_moving; side < 2; ++side) {
      const auto& trees = vertices_[parts[side]].ranked;
      Choice next = choice;
      const uint32_t rank = ++next.ranks[side];
      if (rank >= trees.size()) continue;
      next.score -= trees[rank - 1].choice.score - trees[rank].choice.score;
      vertex.heap.push_back(next);
      std::push_heap(vertex.heap.begin(), vertex.heap.end());
    }
  }

  void pop_best(uint32_t id) {
    Vertex& vertex = vertices_[id];
    RankedTree tree{vertex.heap.front(), {}, {}};
    const Edge& edge = forest_.edges[tree.choice.edge];
    if (edge.is_phrase()) {
      tree.spelling = spell_(edge.first);
    } else {
      tree.parts = {vertex_at(edge.first), vertex_at(edge.second)};
      for (size_t side = 0; side < 2; ++side) {
        const uint32_t part = tree.parts[side], rank = tree.choice.ranks[side];
        if (must_wait_for(part, rank)) return;
        tree.spelling = tree.spelling.then(vertices_[part].ranked[rank].spelling);
      }
    }
    std::pop_heap(vertex.heap.begin(), vertex.heap.end());
    vertex.heap.pop_back();
    vertex.last = tree;
    vertex.owes_successors = !edge.is_phrase();
    const uint32_t rank = vertex.ranked.size();
    if (spellings_.insert(hash_more(scramble(id), tree.spelling.hash), rank) == rank)
      vertex.ranked.push_back(tree);
  }

  Tree trace(uint32_t goal, size_t goal_rank) const {
    std::vector<const RankedTree*> pending{&vertices_[goal].ranked[goal_rank]};
    Tree tree{pending.back()->choice.score, {}};
    while (!pending.empty()) {
      const auto& [choice, parts, spelling] = *pending.back();
      pending.pop_back();
      if (const Edge& edge = forest_.edges[choice.edge]; edge.is_phrase())
        tree.options.push_back(edge.first);
      else
        for (const size_t side : {1, 0})
          pending.push_back(&vertices_[parts[side]].ranked[choice.ranks[side]]);
    }
    return tree;
  }

  const Forest& forest_;
  Spell spell_;
  std::deque<Vertex> vertices_;  // A deque, so that references survive growth.
  IndexMap vertex_ids_{64}, spellings_{64};
  std::vector<std::pair<uint32_t, size_t>> wanted_;
};

}  // namespace smt
