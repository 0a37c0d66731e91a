// Products of rows with a packed layer, in int8 or in float.
//
// In int8, each input row and each output's weights have a scale of their own, so a row's result
// does not depend on the other rows of its batch.
#pragma once

constexpr size_t kPanelWidth = kTileVectors * kLanes;
// This many rows stay in the first-level cache beside one panel.
constexpr size_t kBlockRows = 8 * kTileRows;

// Writes round(value / scale) + offset for each value, and returns the scale.
inline float quantise_row(const float* values, size_t width, int offset, int8_t* levels) {
  Floats peaks{};
  each_vector(width, [&](size_t first, size_t count) {
    peaks = larger(peaks, Floats(Bits(load(values + first, count)) & 0x7fffffff));
  });
  const float peak = std::max(highest(peaks), 1e-20f), factor = kHighestLevel / peak;
  each_vector(width, [&](size_t first, size_t count) {
    const Bits bits = Bits(load(values + first, count) * factor + (kRounder + offset));
    const Bytes bytes = converted<Bytes>(bits);
    std::memcpy(levels + first, &bytes, count);
  });
  return peak / kHighestLevel;
}

[[gnu::flatten]] inline void quantise(Rows values, RowsOf<int8_t> levels, float* scales) {
  for (size_t row = 0; row < values.count; ++row)
    scales[row] = quantise_row(values[row], values.width, 0, levels[row]);
}

// Up to kBlockRows input rows, ready to be multiplied, and the places of their results.
struct Block {
  size_t count;
  const void* inputs[kBlockRows];
  float scales[kBlockRows];
  float* outputs[kBlockRows];
};

// Multiplies kRows rows by the panel that starts at `output`. All sums stay in registers.
template <size_t kRows>
[[gnu::flatten]] inline void multiply_tile(const PackedLayer& layer, const Block& block,
                                           size_t first, size_t output, Activation activation) {
  Floats results[kRows][kTileVectors];
  const void* const* inputs = block.inputs + first;
  if (layer.floats) {
    Floats sums[kRows][kTileVectors] = {};
    const float* weights = layer.floats + output * layer.inputs;
    for (size_t input = 0; input < layer.inputs; ++input, weights += kPanelWidth)
#pragma GCC unroll 8
      for (size_t row = 0; row < kRows; ++row)
#pragma GCC unroll 4
        for (size_t part = 0; part < kTileVectors; ++part)
          sums[row][part] +=
              static_cast<const float*>(inputs[row])[input] * load(weights + part * kLanes);
#pragma GCC unroll 8
    for (size_t row = 0; row < kRows; ++row)
#pragma GCC unroll 4
      for (size_t part = 0; part < kTileVectors; ++part) results[row][part] = sums[row][part];
  } else {
    Ints sums[kRows][kTileVectors];
#pragma GCC unroll 8
    for (size_t row = 0; row < kRows; ++row)
#pragma GCC unroll 4
      for (size_t part = 0; part < kTileVectors; ++part)
        sums[row][part] = -kInputOffset * read<Ints>(layer.sums + output + part * kLanes);
    const size_t width = rounded_up(layer.inputs, kGroup);
    const int8_t* weights = layer.levels + output * width;
    for (size_t input = 0; input < width; input += kGroup, weights += kGroup * kPanelWidth)
#pragma GCC unroll 8
      for (size_t row = 0; row < kRows; ++row) {
        int32_t group;
        std::memcpy(&group, static_cast<const int8_t*>(inputs[row]) + input, kGroup);
#pragma GCC unroll 4
        for (size_t part = 0; part < kTileVectors; ++part)
          sums[row][part] = add_products(sums[row][part], group + Ints{},
                                         read<Ints>(weights + part * sizeof(Ints)));
      }
#pragma GCC unroll 8
    for (size_t row = 0; row < kRows; ++row)
#pragma GCC unroll 4
      for (size_t part = 0; part < kTileVectors; ++part)
        results[row][part] =
            __builtin_convertvector(sums[row][part], Floats) *
            (load(layer.scales + output + part * kLanes) * block.scales[first + row]);
  }
  const Floats floor = repeated(activation.rectify ? 0 : kLowest);
  const size_t filled = std::min(kPanelWidth, layer.outputs - output);
  for (size_t row = 0; row < kRows; ++row) {
    float* to = block.outputs[first + row] + output;
    each_vector(filled, [&](size_t lane, size_t count) {
      Floats result = larger(results[row][lane / kLanes] + load(layer.bias + output + lane), floor);
      if (activation.accumulate) result += load(to + lane, count);
      store(to + lane, result, count);
    });
  }
}

template <size_t kRows = kTileRows>
inline void multiply_panel(const PackedLayer& layer, const Block& block, size_t first,
                           size_t output, Activation activation) {
  for (; first + kRows <= block.count; first += kRows)
    multiply_tile<kRows>(layer, block, first, output, activation);
  if constexpr (kRows > 1)
    if (first < block.count) multiply_panel<kRows - 1>(layer, block, first, output, activation);
}

// Multiplies `count` rows from `first` on. Their results go to the rows from `first_output` on.
inline void multiply_block(const PackedLayer& layer, Rows inputs, size_t first, size_t count,
                           Activation activation, WritableRows outputs, size_t first_output) {
  const size_t width = rounded_up(layer.inputs, kGroup);
  std::vector<int8_t> levels(layer.floats ? 0 : count * width);
  Block block;
  block.count = count;
  for (size_t row = 0; row < count; ++row) {
    block.outputs[row] = outputs[first_output + row];
    block.inputs[row] = inputs[first + row];
    if (layer.floats) continue;
    int8_t* quantised = &levels[row * width];
    block.scales[row] = quantise_row(inputs[first + row], layer.inputs, kInputOffset, quantised);
    block.inputs[row] = quantised;
  }
  for (size_t output = 0; output < layer.outputs; output += kPanelWidth)
    multiply_panel(layer, block, 0, output, activation);
}

inline void multiply(const PackedLayer& layer, Rows inputs, Activation activation,
                     WritableRows outputs) {
  for (size_t first = 0; first < inputs.count; first += kBlockRows) {
    const size_t count = std::min(kBlockRows, inputs.count - first);
    multiply_block(layer, inputs, first, count, activation, outputs, first);
  }
}

[[gnu::flatten]] inline void dots(Rows left, Rows right, float* results) {
  for (size_t row = 0; row < left.count; ++row) {
    const float *a = left[row], *b = right[row];
    Floats sums{};
    each_vector(left.width, [&](size_t first, size_t count) {
      sums += load(a + first, count) * load(b + first, count);
    });
    results[row] = sum(sums);
  }
}

// tanh(left + shift) · right
[[gnu::flatten]] inline void activated_dots(Rows left, Rows shift, Rows right, float* results) {
  for (size_t row = 0; row < left.count; ++row) {
    const float *a = left[row], *b = shift[row], *c = right[row];
    Floats sums{};
    each_vector(left.width, [&](size_t first, size_t count) {
      sums += hyperbolic_tangent(load(a + first, count) + load(b + first, count)) *
              load(c + first, count);
    });
    results[row] = sum(sums);
  }
}
