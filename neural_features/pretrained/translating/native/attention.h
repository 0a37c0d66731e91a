// Attention, softmax(q·k + bias) v, for one step of a pretrained decoder that runs in bfloat16.
//
// The keys and values of a prefix are scattered over matrices that all prefixes share. Gathering
// them for torch's attention costs as much as all the rest of the step. So fill in `Attention`
// once, and call `attend` for each prefix with the rows that it sees.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "common/parallel.h"

namespace smt {

// The matrices of keys and of values have `heads * width` numbers in a row. Several consecutive
// queries may share a head.
struct Attention {
  const uint16_t *keys, *values;
  size_t heads, queries, width;
};

constexpr size_t kLanes = 16;      // The width of a head must be a multiple of this.
constexpr float kHidden = -1e30f;  // A row whose bias is below this is not read at all.

typedef float Floats __attribute__((vector_size(4 * kLanes), aligned(4), may_alias));
typedef uint32_t Bits __attribute__((vector_size(4 * kLanes)));
typedef uint16_t Halves __attribute__((vector_size(2 * kLanes), aligned(2), may_alias));

// Adds `factor` times the 16 numbers at `halves` to `sums`. A bfloat16 is the top half of a float.
template <class Factor>
__attribute__((always_inline)) inline void add_product(Floats& sums, const Factor& factor,
                                                       const uint16_t* halves) {
  const Bits bits = __builtin_convertvector(*reinterpret_cast<const Halves*>(halves), Bits) << 16;
  sums += factor * reinterpret_cast<Floats>(bits);
}

// `bias` has `count` numbers for each query. `shares` is scratch space.
SMT_VECTORISED
static void attend(const Attention& attention, const float* queries, const int64_t* rows,
                   size_t count, const float* bias, std::vector<float>& shares, float* mixed) {
  const size_t width = attention.width, stride = attention.heads * width;
  shares.resize(count);
  for (size_t query = 0; query < attention.queries; ++query, bias += count) {
    const size_t column = query / (attention.queries / attention.heads) * width;
    const Floats* parts = reinterpret_cast<const Floats*>(queries + query * width);
    for (size_t row = 0; row < count; ++row) {
      if ((shares[row] = bias[row]) < kHidden) continue;
      const uint16_t* key = attention.keys + rows[row] * stride + column;
      Floats sums = {};
      for (size_t part = 0; part < width / kLanes; ++part)
        add_product(sums, parts[part], key + part * kLanes);
      float quarters[4];
      for (size_t i = 0; i < 4; ++i)
        quarters[i] = (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]);
      shares[row] += (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    }
    const float highest = *std::max_element(shares.begin(), shares.end());
    float total = 0;
    for (float& share : shares) total += share = share < kHidden ? 0 : std::exp(share - highest);
    for (size_t first = 0; first < width; first += kLanes) {
      Floats sums = {};
      for (size_t row = 0; row < count; ++row)
        if (shares[row])
          add_product(sums, shares[row], attention.values + rows[row] * stride + column + first);
      *reinterpret_cast<Floats*>(mixed + query * width + first) = sums / total;
    }
  }
}

}  // namespace smt
