// A linear layer whose weights are quantised and packed once, for the chosen instruction set.
#pragma once

#include "arguments.h"

namespace smt {

class Linear {
 public:
  Linear(const py::handle& weight, const py::handle& bias, const std::string& precision)
      : kernels_(kernels()) {
    if (precision != "int8" && precision != "float32")
      throw std::invalid_argument("the precision must be int8 or float32");
    const Rows rows = rows_of(weight);
    const size_t panel = kernels_.panel_width, padded = (rows.count + panel - 1) / panel * panel;
    float* biases = owned<float>(padded);
    if (!bias.is_none()) std::copy_n(values_of<float>(bias, rows.count), rows.count, biases);
    layer_ = {rows.width, rows.count, biases, nullptr, nullptr, nullptr, nullptr};
    if (precision == "float32") {
      layer_.floats = packed(rows, padded, 1);
      return;
    }
    const size_t width = (rows.width + kGroup - 1) / kGroup * kGroup;
    std::vector<int8_t> levels(rows.count * width);
    float* scales = owned<float>(padded);
    int32_t* sums = owned<int32_t>(padded);
    kernels_.quantise(rows, {levels.data(), rows.count, width, width}, scales);
    for (size_t output = 0; output < rows.count; ++output)
      for (size_t input = 0; input < width; ++input) sums[output] += levels[output * width + input];
    layer_.levels = packed<int8_t>({levels.data(), rows.count, width, width}, padded, kGroup);
    layer_.scales = scales, layer_.sums = sums;
  }

  py::object multiply(const py::handle& inputs, bool rectify, py::object out, bool add) const {
    const Rows rows = rows_of(inputs);
    require(rows.width == layer_.inputs && !(add && out.is_none()));
    if (out.is_none()) out = aligned_matrix<float>(rows.count, layer_.outputs);
    const WritableRows outputs = rows_of<float>(out, rows.count, layer_.outputs);
    without_gil([&] { kernels_.multiply(layer_, rows, {rectify, add}, outputs); });
    return out;
  }

  py::tuple predict(const py::handle& inputs, size_t count, size_t first_output) const {
    const Rows rows = rows_of(inputs);
    require(rows.width == layer_.inputs && first_output + count <= layer_.outputs);
    Array<float> log_z(rows.count), scores({rows.count, count});
    Array<int32_t> outputs = zeros<int32_t>(rows.count * count).reshape({rows.count, count});
    const Predictions predictions{first_output, count, log_z.mutable_data(), scores.mutable_data(),
                                  outputs.mutable_data()};
    without_gil([&] { kernels_.predict(layer_, rows, predictions); });
    return py::make_tuple(log_z, scores, outputs);
  }

  Array<float> rounded(const py::handle& values) const {
    const Rows rows = rows_of(values);
    Array<float> result = aligned_matrix<float>(rows.count, rows.width);
    float* to = result.mutable_data();
    without_gil([&] {
      std::vector<int8_t> levels(rows.width);
      for (size_t row = 0; row < rows.count; ++row, to += rows.width) {
        if (layer_.floats) {
          std::copy_n(rows[row], rows.width, to);
          continue;
        }
        float scale;
        kernels_.quantise({rows[row], 1, rows.width, 0}, {levels.data(), 1, rows.width, 0}, &scale);
        for (size_t column = 0; column < rows.width; ++column) to[column] = levels[column] * scale;
      }
    });
    return result;
  }

 private:
  template <class T>
  T* owned(size_t count) {
    Array<T> values = zeros<T>(count);
    arrays_.push_back(values);
    return values.mutable_data();
  }

  template <class T>
  const T* packed(RowsOf<const T> rows, size_t padded_count, size_t group) {
    const size_t panel = kernels_.panel_width;
    T* panels = owned<T>(padded_count * rows.width);
    for (size_t output = 0; output < rows.count; ++output) {
      T* first = panels + output / panel * panel * rows.width + output % panel * group;
      for (size_t input = 0; input < rows.width; input += group)
        for (size_t member = 0; member < group; ++member)
          first[input * panel + member] = rows[output][input + member];
    }
    return panels;
  }

  const Kernels& kernels_;
  std::vector<py::object> arrays_;
  PackedLayer layer_;
};

}  // namespace smt
