// Means and covariances over the lists of a pool, from which smoothed.py takes its steps.
//
// In its list, a hypothesis has a probability in proportion to exp(weights · features). Call
// `moments_of` for the sums, over all lists, of each list's moments under these probabilities.
#pragma once

#include <cmath>

#include "pool.h"

namespace smt {

struct Moments {
  std::vector<double> statistics;       // The expected statistics.
  std::vector<double> with_features;    // The covariance of each feature with each feature.
  std::vector<double> with_statistics;  // The covariance of each feature with each statistic.

  Moments(size_t features, size_t size)
      : statistics(size), with_features(features * features), with_statistics(features * size) {}

  void add(const Moments& other) {
    for (auto part : {&Moments::statistics, &Moments::with_features, &Moments::with_statistics})
      for (size_t at = 0; at < (this->*part).size(); ++at) (this->*part)[at] += (other.*part)[at];
  }

  // Hypotheses with less than `least_probability` times that of the list's best are left out.
  void add_list(const Pool& pool, size_t list, View<double> weights, double least_probability) {
    const size_t first = pool.offsets[list], count = pool.offsets[list + 1] - first;
    const size_t features = weights.size, size = statistics.size();
    std::vector<float> scores(count);
    pool.project(weights, first, count, scores.data());
    const double best = *std::max_element(scores.begin(), scores.end());
    const double least = best + std::log(least_probability);
    std::vector<std::pair<size_t, double>> likely;
    double total = 0;
    for (size_t at = 0; at < count; ++at)
      if (scores[at] > least)
        total += likely.emplace_back(first + at, std::exp(scores[at] - best)).second;
    std::vector<double> mean(features), centred(features);
    for (auto& [hypothesis, probability] : likely) {
      probability /= total;
      for (size_t f = 0; f < features; ++f) mean[f] += probability * pool.value(f, hypothesis);
    }
    for (const auto& [hypothesis, probability] : likely) {
      const int32_t* counts = &pool.statistics[hypothesis * size];
      for (size_t s = 0; s < size; ++s) statistics[s] += probability * counts[s];
      for (size_t f = 0; f < features; ++f) centred[f] = pool.value(f, hypothesis) - mean[f];
      for (size_t f = 0; f < features; ++f) {
        if (centred[f] == 0) continue;
        const double weighted = probability * centred[f];
        for (size_t g = 0; g < features; ++g)
          with_features[f * features + g] += weighted * centred[g];
        for (size_t s = 0; s < size; ++s) with_statistics[f * size + s] += weighted * counts[s];
      }
    }
  }
};

// `size` is the number of statistics of a hypothesis.
inline Moments moments_of(const Pool& pool, View<double> weights, size_t size,
                          double least_probability, int threads) {
  // The blocks do not depend on the number of threads, so neither does the rounding of the sums.
  constexpr size_t kBlocks = 16;
  const size_t lists = pool.offsets.size - 1;
  std::vector<Moments> blocks(kBlocks, Moments(weights.size, size));
  parallel_for(kBlocks, threads, [&](size_t block, int) {
    for (size_t list = block * lists / kBlocks; list < (block + 1) * lists / kBlocks; ++list)
      blocks[block].add_list(pool, list, weights, least_probability);
  });
  for (size_t block = 1; block < kBlocks; ++block) blocks[0].add(blocks[block]);
  return blocks[0];
}

}  // namespace smt
