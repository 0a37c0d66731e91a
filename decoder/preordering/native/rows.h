// Rows of 64 floats, of which all the parser's weights and activations are made.
//
// A matrix is 64 consecutive rows. Every sum here has a fixed order, so a sentence gets the same
// scores in any batch and on any thread.
#pragma once

#include <algorithm>
#include <cstddef>

#include "common/parallel.h"

namespace smt {

constexpr int kWidth = 64;

struct Row {
  float values[kWidth];

  float& operator[](int at) { return values[at]; }
  float operator[](int at) const { return values[at]; }
  void operator+=(const Row& other) {
    const Row added = other;  // The copy tells the compiler that the rows do not overlap.
    for (int at = 0; at < kWidth; ++at) values[at] += added[at];
  }
};

// The compiler may not reorder a sum of floats, so the sums below are written in vectors.
constexpr int kLanes = 16, kVectors = kWidth / kLanes;
typedef float Lanes __attribute__((vector_size(4 * kLanes), may_alias, aligned(4)));

inline const Lanes* lanes_of(const Row& row) { return reinterpret_cast<const Lanes*>(row.values); }
inline Lanes* lanes_of(Row& row) { return reinterpret_cast<Lanes*>(row.values); }

inline __attribute__((always_inline)) float dot(const Row& first, const Row& second) {
  Lanes sum{};
  for (int at = 0; at < kVectors; ++at) sum += lanes_of(first)[at] * lanes_of(second)[at];
  typedef float Quarter __attribute__((vector_size(kLanes), may_alias, aligned(4)));
  const Quarter* quarters = reinterpret_cast<const Quarter*>(&sum);
  const Quarter total = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]);
  return (total[0] + total[1]) + (total[2] + total[3]);
}

// A matrix of factors, whose entry (i, k) is `first[i * row_step + k * column_step]`.
struct Factors {
  const float* first;
  int row_step, column_step;

  static Factors of(const Row* rows) { return {rows->values, kWidth, 1}; }
  static Factors transposed(const Row* rows) { return {rows->values, 1, kWidth}; }
};

template <int kRows>
inline __attribute__((always_inline)) void add_some_products(Factors factors, const Row* rows,
                                                             int inner, Row* out) {
  Lanes sums[kRows][kVectors];
  for (int i = 0; i < kRows; ++i)
    for (int at = 0; at < kVectors; ++at) sums[i][at] = lanes_of(out[i])[at];
  for (int k = 0; k < inner; ++k)
    for (int i = 0; i < kRows; ++i) {
      const float factor = factors.first[i * factors.row_step + k * factors.column_step];
      for (int at = 0; at < kVectors; ++at) sums[i][at] += factor * lanes_of(rows[k])[at];
    }
  for (int i = 0; i < kRows; ++i)
    for (int at = 0; at < kVectors; ++at) lanes_of(out[i])[at] = sums[i][at];
}

// out[i] += the sum over k < inner of factors(i, k) rows[k], for each i < count.
SMT_VECTORISED inline void add_products(Factors factors, const Row* rows, int inner, Row* out,
                                        int count) {
  constexpr int kAtOnce = 4;
  int i = 0;
  for (; i + kAtOnce <= count; i += kAtOnce, factors.first += kAtOnce * factors.row_step)
    add_some_products<kAtOnce>(factors, rows, inner, out + i);
  for (; i < count; ++i, factors.first += factors.row_step)
    add_some_products<1>(factors, rows, inner, out + i);
}

}  // namespace smt
