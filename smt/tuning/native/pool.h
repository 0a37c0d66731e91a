// A view of the merged n-best lists of tuning, which the optimisers read.
//
// bindings.cpp makes a `Pool` from the arrays of smt/tuning/pool.py. An optimiser calls `project`
// to score a list under some weights, and adds up rows of `statistics` to evaluate its choices.
#pragma once

#include "common/parallel.h"
#include "metrics.h"

namespace smt {

SMT_VECTORISED
static void add_scaled(float* __restrict out, const float* values, float scale, size_t count) {
  for (size_t index = 0; index < count; ++index) out[index] += scale * values[index];
}

struct Pool {
  View<float> features;   // A row for each feature, a column for each hypothesis.
  View<int64_t> offsets;  // Where each sentence's list starts, and then the number of hypotheses.
  View<int32_t> statistics;  // A row for each hypothesis.

  size_t size() const { return offsets[offsets.size - 1]; }
  float value(size_t feature, size_t hypothesis) const {
    return features[feature * size() + hypothesis];
  }

  // Writes to `out` the dot product of `vector` with the features of each of `count` hypotheses,
  // from `first` on.
  void project(View<double> vector, size_t first, size_t count, float* out) const {
    std::fill_n(out, count, 0.0f);
    for (size_t feature = 0; feature < vector.size; ++feature)
      if (vector[feature] != 0)
        add_scaled(out, &features[feature * size() + first], vector[feature], count);
  }
};

}  // namespace smt
