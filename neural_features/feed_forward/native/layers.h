// The arithmetic of a feed-forward look-up. Widths are multiples of kLanes.
#pragma once

#include <cstring>

#include "parallel.h"

namespace smt {

constexpr size_t kLanes = 16;

// out = tanh(sum of the rows). Lambert's continued fraction, cut at the ninth power and clamped,
// is within 1e-5 of tanh.
SMT_VECTORISED
static void tanh_of_sum(const float* const* rows, size_t row_count, float* __restrict out,
                        size_t width) {
  std::memcpy(out, rows[0], width * sizeof(float));
  for (size_t row = 1; row < row_count; ++row) {
    const float* __restrict values = rows[row];
    for (size_t at = 0; at < width; ++at) out[at] += values[at];
  }
  for (size_t at = 0; at < width; ++at) {
    const float x = std::min(std::max(out[at], -6.3f), 6.3f), s = x * x;
    out[at] = x * ((((s + 990) * s + 135135) * s + 4729725) * s + 34459425.0f) /
              ((((45 * s + 13860) * s + 945945) * s + 16216200) * s + 34459425.0f);
  }
}

SMT_VECTORISED
static float dot(const float* a, const float* b, size_t width) {
  float sums[kLanes] = {};
  for (size_t at = 0; at < width; at += kLanes)
#pragma GCC unroll 1
    for (size_t lane = 0; lane < kLanes; ++lane) sums[lane] += a[at + lane] * b[at + lane];
  for (size_t half = kLanes / 2; half > 0; half /= 2)
    for (size_t lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
  return sums[0];
}

}  // namespace smt
