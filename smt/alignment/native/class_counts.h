// Pooling the counts of word pairs over word classes, for the M-step's back-off.
#pragma once

#include <array>

#include "cells.h"

namespace smt {

// For each word pair and direction, the summed count of all pairs that have the same two classes.
// The source words of a class must be consecutive.
inline std::array<std::vector<float>, 2> class_counts(const WordPairs& pairs,
                                                      View<int32_t> source_classes,
                                                      View<int32_t> target_classes) {
  const size_t size = pairs.source.size;
  std::array<std::vector<float>, 2> pooled{std::vector<float>(size), std::vector<float>(size)};
  if (!size) return pooled;
  std::vector<std::array<double, 2>> sums(
      *std::max_element(target_classes.begin(), target_classes.end()) + 1);
  auto sum_of_pair = [&](size_t pair) -> auto& { return sums[target_classes[pairs.target[pair]]]; };
  for (size_t begin = 0, end = 0; begin < size; begin = end) {
    const int32_t source_class = source_classes[pairs.source[begin]];
    for (; end < size && source_classes[pairs.source[end]] == source_class; ++end)
      for (int direction : {kForward, kReverse})
        sum_of_pair(end)[direction] += pairs.value[direction][end];
    for (size_t pair = begin; pair < end; ++pair)
      for (int direction : {kForward, kReverse})
        pooled[direction][pair] = sum_of_pair(pair)[direction];
    for (size_t pair = begin; pair < end; ++pair) sum_of_pair(pair) = {};
  }
  return pooled;
}

}  // namespace smt
