// The best orders of a sentence's words, from the scores of its joins.
//
// CKY finds the best tree of every span. Any other tree is then the best one but for a few
// detours, at each of which a span takes a worse join. The trees come out best first, because a
// tree is only queued once the tree without its last detour has come out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <queue>
#include <tuple>

#include "chart.h"

namespace smt {

struct Order {
  std::vector<int32_t> positions;
  float score;  // Less that of the best order.
};

class BestOrders {
 public:
  // At most `count` orders, none of which scores more than `margin` below the best. Straight joins
  // must not be forbidden.
  std::vector<Order> find(const Chart& chart, const std::vector<ByKind>& scores, size_t count,
                          float margin) {
    chart_ = &chart, scores_ = &scores;
    fill_chart();
    trees_.clear();
    std::priority_queue<Tree> queue;
    queue.push({0, kNone, kNone, {}});
    std::vector<Order> orders;
    while (orders.size() < count && !queue.empty()) {
      trees_.push_back(queue.top());
      queue.pop();
      const Tree& tree = trees_.back();
      orders.push_back({{}, tree.score});
      steps_.clear();
      walk(chart.spans.size() - 1, kNone, orders.back().positions);
      if (orders.size() == count) break;
      for (int step = tree.step + 1; step < static_cast<int>(steps_.size()); ++step)
        for_each_join(steps_[step], [&](Join join, float value) {
          const Join best = best_of(steps_[step]);
          const float score = tree.score + (value - best_[steps_[step].span][best.kind]);
          if ((join.split != best.split || join.kind != best.kind) && score >= -margin)
            queue.push({score, static_cast<int>(trees_.size()) - 1, step, join});
        });
    }
    return orders;
  }

 private:
  static constexpr int kNone = -1;

  struct Join {
    int split;
    Kind kind;
  };
  // A span that a walk from the root meets. A right part cannot take the kind of its parent.
  struct Step {
    int span, barred_kind;
  };
  // The tree `parent`, with one more detour at this step of its walk.
  struct Tree {
    float score;
    int parent, step;
    Join join;

    bool operator<(const Tree& other) const {
      return std::tie(score, other.parent, other.step, other.join.split, other.join.kind) <
             std::tie(other.score, parent, step, join.split, join.kind);
    }
  };

  template <class Visit>
  void for_each_join(Step step, Visit visit) const {
    const Span& span = chart_->spans[step.span];
    for (int split = span.start + 1; split < span.stop; ++split) {
      const ByKind &left = best_[span.left(split)], &right = best_[span.right(split)];
      const ByKind& score = (*scores_)[span.join(split)];
      for (const Kind kind : kKinds)
        if (kind != step.barred_kind)
          visit(Join{split, kind},
                score[kind] + std::max(left[kStraight], left[kInverted]) + right[other_than(kind)]);
    }
  }

  void fill_chart() {
    best_.assign(chart_->spans.size(), {0, 0});
    splits_.resize(chart_->spans.size());
    for (int number = 0; number < static_cast<int>(best_.size()); ++number) {
      const Span& span = chart_->spans[number];
      if (span.length() == 1) continue;
      ByKind best{kForbidden, kForbidden};
      std::array<int, 2> splits{span.stop - 1, span.stop - 1};
      for_each_join({number, kNone}, [&](Join join, float value) {
        splits[join.kind] = value > best[join.kind] ? join.split : splits[join.kind];
        best[join.kind] = std::max(best[join.kind], value);
      });
      best_[number] = best, splits_[number] = splits;
    }
  }

  Join best_of(Step step) const {
    const ByKind& best = best_[step.span];
    const Kind better = best[kInverted] > best[kStraight] ? kInverted : kStraight;
    const Kind kind = better == step.barred_kind ? other_than(better) : better;
    return {splits_[step.span][kind], kind};
  }

  // Lists the words of the latest tree in their new order, and its joins in `steps_`.
  void walk(int number, int barred_kind, std::vector<int32_t>& positions) {
    const Span& span = chart_->spans[number];
    if (span.length() == 1) return positions.push_back(span.start);
    const int step = steps_.size();
    Join join = best_of(steps_.emplace_back(Step{number, barred_kind}));
    for (const Tree* tree = &trees_.back(); tree->step >= step; tree = &trees_[tree->parent])
      if (tree->step == step) join = tree->join;
    if (join.kind == kStraight) walk(span.left(join.split), kNone, positions);
    walk(span.right(join.split), join.kind, positions);
    if (join.kind == kInverted) walk(span.left(join.split), kNone, positions);
  }

  const Chart* chart_ = nullptr;
  const std::vector<ByKind>* scores_ = nullptr;
  std::vector<ByKind> best_;  // By span.
  std::vector<std::array<int, 2>> splits_;
  std::vector<Tree> trees_;  // Those that have come out.
  std::vector<Step> steps_;
};

}  // namespace smt
