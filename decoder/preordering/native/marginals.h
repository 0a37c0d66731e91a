// The inside-outside algorithm: how likely each join is, if a tree's probability is proportional
// to the exponential of the summed scores of its joins.
#pragma once

#include <algorithm>
#include <cmath>

#include "chart.h"

namespace smt {

class Marginals {
 public:
  // Returns the logarithm of the sum over all trees. The sentence has at least two words.
  float compute(const Chart& chart, const std::vector<ByKind>& scores) {
    inside(chart, scores);
    outside(chart);
    return any_.back();
  }

  const std::vector<ByKind>& of_joins() const { return of_joins_; }

 private:
  // Most joins are hopeless. Taking these as impossible saves the time of their gradients.
  static constexpr float kLeastLogShare = -12, kLeastProbability = 1e-5f;

  // Leaves in `of_joins_` the share of each join among those of its span and kind.
  void inside(const Chart& chart, const std::vector<ByKind>& scores) {
    by_kind_.assign(chart.spans.size(), {0, 0});
    any_.assign(chart.spans.size(), 0);
    of_joins_.resize(chart.join_count);
    for (size_t number = 0; number < chart.spans.size(); ++number) {
      const Span& span = chart.spans[number];
      if (span.length() == 1) continue;
      for (const Kind kind : kKinds) {
        float best = kForbidden, sum = 0;
        for (int split = span.start + 1; split < span.stop; ++split) {
          float& value = of_joins_[span.join(split)][kind];
          value = scores[span.join(split)][kind] + any_[span.left(split)] +
                  by_kind_[span.right(split)][other_than(kind)];
          best = std::max(best, value);
        }
        ByKind* const joins = &of_joins_[span.first_join];
        for (int at = 0; at < span.length() - 1; ++at) {
          const float below = joins[at][kind] - best;
          sum += joins[at][kind] = below > kLeastLogShare ? std::exp(below) : 0;
        }
        for (int at = 0; at < span.length() - 1; ++at) joins[at][kind] /= sum;
        by_kind_[number][kind] = best + std::log(sum);
      }
      const auto [worse, better] = std::minmax(by_kind_[number][0], by_kind_[number][1]);
      any_[number] = better + std::log(1 + std::exp(worse - better));
    }
  }

  void outside(const Chart& chart) {
    as_left_.assign(chart.spans.size(), 0);
    as_right_.assign(chart.spans.size(), {0, 0});
    as_left_.back() = 1;
    for (size_t number = chart.spans.size(); number-- > 0;) {
      const Span& span = chart.spans[number];
      if (span.length() == 1) continue;
      for (const Kind kind : kKinds) {
        const float of_span = as_right_[number][kind] +
                              as_left_[number] * std::exp(by_kind_[number][kind] - any_[number]);
        for (int split = span.start + 1; split < span.stop; ++split) {
          float& probability = of_joins_[span.join(split)][kind];
          probability *= of_span;
          if (probability < kLeastProbability) probability = 0;
          as_left_[span.left(split)] += probability;
          as_right_[span.right(split)][other_than(kind)] += probability;
        }
      }
    }
  }

  // By span: the logarithm of the sum over its trees, by the kind of their last join and in all.
  std::vector<ByKind> by_kind_;
  std::vector<float> any_;
  // By span: the probability that it is the left part of a join, or the right part with each kind.
  std::vector<float> as_left_;
  std::vector<ByKind> as_right_;
  std::vector<ByKind> of_joins_;
};

}  // namespace smt
