// The exact line search of minimum error rate training (Och 2003).
//
// Build a `LineSearch` over some lists of a pool, and `move_to` the starting weights. Then call
// `best_step` for a direction, and `advance` if the step is worth taking.
//
// Along a direction, each hypothesis's score is a line. A sentence's best hypothesis changes only
// at the corners of the lines' upper envelope, so the metric is constant between corners. The
// envelope is found by splitting, as in Quickhull, which discards most lines without sorting any.
#pragma once

#include <algorithm>

#include "pool.h"

namespace smt {

// Returns the index of the highest line at x, or of the first such line in a tie. Scores are
// compared as integers, which vectorises.
SMT_VECTORISED
static size_t highest_at(const float* intercepts, const float* slopes, float x, size_t count) {
  int64_t best = INT64_MIN;
  for (size_t line = 0; line < count; ++line) {
    const float score = intercepts[line] + x * slopes[line] + 0.0f;
    int32_t bits;
    __builtin_memcpy(&bits, &score, sizeof bits);
    const int32_t ordered = bits ^ ((bits >> 31) & INT32_MAX);
    best = std::max(
        best, int64_t{ordered} * (int64_t{1} << 32) + static_cast<int64_t>(UINT32_MAX - line));
  }
  return UINT32_MAX - static_cast<uint32_t>(best);
}

struct BestStep {
  double step;   // The multiple of the direction to add to the weights.
  double score;  // The metric after that step.
};

template <class Metric>
class LineSearch {
 public:
  LineSearch(Pool pool, std::vector<size_t> lists)
      : pool_(pool), lists_(std::move(lists)), intercepts_(pool.size()), slopes_(pool.size()) {}

  // Makes `weights` the origin of later searches, and returns their score.
  double move_to(View<double> weights) {
    Totals<Metric> totals{};
    for_each_list([&](size_t first, size_t count) {
      pool_.project(weights, first, count, &intercepts_[first]);
      add(totals, first + highest_at(&intercepts_[first], &slopes_[first], 0, count), 1);
    });
    return Metric::score(totals);
  }

  // Moves the origin along the direction of the last search.
  void advance(float step) {
    for_each_list([&](size_t first, size_t count) {
      add_scaled(&intercepts_[first], &slopes_[first], step, count);
    });
  }

  // Finds the interval of steps within `radius` of `centre` that scores best, and returns its
  // middle. Among equally good intervals, the shortest step wins.
  BestStep best_step(View<double> direction, float radius, float centre) {
    const float lowest = centre - radius, highest = centre + radius;
    Totals<Metric> totals{};
    corners_.clear();
    for_each_list([&](size_t first, size_t count) {
      pool_.project(direction, first, count, &slopes_[first]);
      const uint32_t left = first + highest_at(&intercepts_[first], &slopes_[first], lowest, count);
      const uint32_t right =
          first + highest_at(&intercepts_[first], &slopes_[first], highest, count);
      add(totals, left, 1);
      if (slopes_[right] <= slopes_[left]) return;
      lines_.resize(std::max(lines_.size(), count));
      for (size_t line = 0; line < count; ++line) lines_[line] = first + line;
      split(left, right, lines_.data(), lines_.data() + count);
    });
    std::sort(corners_.begin(), corners_.end(),
              [](const auto& a, const auto& b) { return a.x < b.x; });
    double best = -1, best_step = 0, from = lowest;
    for (size_t corner = 0; corner <= corners_.size(); ++corner) {
      const double to = corner < corners_.size()
                            ? std::clamp<double>(corners_[corner].x, lowest, highest)
                            : highest;
      if (to - from > kNarrowest) {
        const double score = Metric::score(totals), step = (from + to) / 2;
        if (score > best || (score == best && std::abs(step) < std::abs(best_step))) {
          best = score;
          best_step = step;
        }
      }
      if (corner == corners_.size()) break;
      add(totals, corners_[corner].before, -1);
      add(totals, corners_[corner].after, 1);
      from = to;
    }
    return {best_step, best};
  }

 private:
  // Narrower intervals are lost in the rounding of scores.
  static constexpr double kNarrowest = 1e-6;

  // At step x, a sentence's best hypothesis changes from `before` to `after`.
  struct Corner {
    double x;
    uint32_t before, after;
  };

  template <class Visit>
  void for_each_list(Visit visit) {
    for (const size_t list : lists_)
      visit(pool_.offsets[list], pool_.offsets[list + 1] - pool_.offsets[list]);
  }

  void add(Totals<Metric>& totals, size_t hypothesis, int sign) const {
    totals = plus<Metric>(totals, &pool_.statistics[hypothesis * Metric::kSize], sign);
  }

  // Adds the corners of the envelope between its lines `left` and `right`. The candidates are the
  // lines from `begin` to `end`; a candidate can be on the envelope only if it passes above the
  // point where `left` and `right` cross.
  void split(uint32_t left, uint32_t right, uint32_t* begin, uint32_t* end) {
    const double low = slopes_[left], high = slopes_[right];
    const double x = (double{intercepts_[left]} - intercepts_[right]) / (high - low);
    auto height = [&](uint32_t line) { return intercepts_[line] + x * slopes_[line]; };
    const double crossing = height(left) + 1e-9;
    uint32_t* kept = begin;
    for (const uint32_t* line = begin; line < end; ++line) {
      const uint32_t id = *kept = *line;
      kept += height(id) > crossing;
    }
    kept = std::remove_if(begin, kept,
                          [&](uint32_t id) { return slopes_[id] <= low || slopes_[id] >= high; });
    if (kept == begin) return corners_.push_back({x, left, right});
    uint32_t top = *begin;
    for (const uint32_t* line = begin; line < kept; ++line)
      if (std::pair(height(*line), top) > std::pair(height(top), *line)) top = *line;
    uint32_t* middle =
        std::partition(begin, kept, [&](uint32_t id) { return slopes_[id] < slopes_[top]; });
    split(left, top, begin, middle);
    split(top, right, middle, kept);
  }

  Pool pool_;
  std::vector<size_t> lists_;
  std::vector<float> intercepts_, slopes_;
  std::vector<uint32_t> lines_;
  std::vector<Corner> corners_;
};

}  // namespace smt
