// The table of kernels that each instruction set provides.
//
// The kernels are written once, over vectors of `kLanes` floats. Each file in instruction_sets/
// chooses the vectors' width, supplies the few operations that portable code cannot express, and
// then includes table.h. Callers reach the result through a `Kernels`, which is chosen at load.
#pragma once

// The standard headers must be read before an instruction set is switched on. Otherwise the linker
// could pick a copy of a library function that the CPU cannot run.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#define SMT_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define SMT_BEGIN_TARGET(features) \
  SMT_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define SMT_END_TARGET SMT_PRAGMA(clang attribute pop)
#else
#define SMT_BEGIN_TARGET(features) SMT_PRAGMA(GCC push_options) SMT_PRAGMA(GCC target(features))
#define SMT_END_TARGET SMT_PRAGMA(GCC pop_options)
#endif

namespace smt {

constexpr size_t kHeadWidth = 32;
constexpr float kHighestLevel = 127;
// The int8 instructions multiply and add this many neighbouring bytes in each lane.
constexpr size_t kGroup = 4;

using BFloat = int16_t;  // The upper half of a float.

// Some rows of a matrix: those listed in `chosen`, or else its first `count` rows.
template <class T>
struct RowsOf {
  T* data;
  size_t count, width, stride;
  const int64_t* chosen = nullptr;

  T* operator[](size_t row) const { return data + (chosen ? chosen[row] : row) * stride; }
};
using Rows = RowsOf<const float>;
using WritableRows = RowsOf<float>;

// A layer's matrix, cut into panels of `Kernels::panel_width` outputs. A panel lists its outputs'
// weights for the first input, then for the second, and so on; in int8, for kGroup inputs at a
// time. The arrays are padded with zeros to whole panels and groups.
struct PackedLayer {
  size_t inputs, outputs;
  const float* bias;
  const float* floats;  // Null in an int8 layer, which has the three arrays below instead.
  const int8_t* levels;
  const float* scales;  // weight = level × its output's scale.
  const int32_t* sums;  // The sum of each output's levels.
};

struct Activation {
  bool rectify;     // Negative results become 0.
  bool accumulate;  // Results are added to what the output holds.
};

// The normaliser of each row's softmax, and the row's best outputs from `first_output` on.
struct Predictions {
  size_t first_output, count;
  float *log_z, *scores;
  int32_t* outputs;
};

// Sentence i has the rows from query_offsets[i] and from key_offsets[i]. A row of `memory` holds
// keys and then values.
template <class T>
struct SentenceAttention {
  RowsOf<const T> queries, memory;
  const int64_t *query_offsets, *key_offsets;
  size_t sentences;
  bool causal;
};

// `scores` has `views` blocks of equal height, which are different noisy runs over the same words.
// A row with a negative label is filler.
template <class T>
struct Loss {
  RowsOf<T> scores;
  size_t views, classes;
  const float* bias;
  const int64_t* labels;
  float smoothing, consistency;
};

// `by_x` is the gradient of the loss with respect to x.
template <class T>
struct DifferentiableKernels {
  void (*normalise)(RowsOf<const T> x, const float* gain, const float* bias, RowsOf<T> normed);
  void (*normalise_back)(RowsOf<const T> x, const float* gain, RowsOf<const T> by_normed,
                         RowsOf<T> by_x, float* by_gain, float* by_bias);
  void (*attend)(const SentenceAttention<T>&, RowsOf<T> mixed);
  void (*attend_back)(const SentenceAttention<T>&, RowsOf<const T> by_mixed, RowsOf<T> by_queries,
                      RowsOf<T> by_memory);
  double (*loss_and_gradient)(const Loss<T>&, float* by_bias);
};

struct Kernels {
  const char* name;
  size_t panel_width;
  void (*multiply)(const PackedLayer&, Rows inputs, Activation, WritableRows outputs);
  void (*predict)(const PackedLayer&, Rows inputs, const Predictions&);
  void (*quantise)(Rows values, RowsOf<int8_t> levels, float* scales);
  void (*dots)(Rows left, Rows right, float* results);
  void (*activated_dots)(Rows left, Rows shift, Rows right, float* results);
  void (*attend_to_rows)(Rows queries, Rows memory, RowsOf<const int64_t> seen, WritableRows mixed);
  void (*lstm)(Rows from_input, Rows from_state, Rows cell, WritableRows next_cell,
               WritableRows next_state);
  void (*gru)(Rows from_input, Rows from_state, Rows state, WritableRows next_state);
  DifferentiableKernels<float> in_float;
  DifferentiableKernels<BFloat> in_bfloat;
};

// Each of these returns null if this CPU cannot run the instruction set.
const Kernels* avx512_vnni_kernels();
const Kernels* avx2_kernels();
const Kernels* neon_kernels();
const Kernels* plain_kernels();

}  // namespace smt
