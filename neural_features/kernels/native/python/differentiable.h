// The bindings of the kernels that training uses too. Each takes float32 or bfloat16.
#pragma once

#include "arguments.h"

namespace smt {

template <class T>
struct Differentiable {
  static const DifferentiableKernels<T>& chosen() {
    if constexpr (std::is_same_v<T, float>)
      return kernels().in_float;
    else
      return kernels().in_bfloat;
  }

  static Array<T> normalise(const Array<T>& x, const py::handle& gain, const py::handle& bias) {
    const auto rows = wide_rows(x);
    const float* gains = values_of<float>(gain, rows.width);
    const float* biases = values_of<float>(bias, rows.width);
    const Array<T> normed = aligned_matrix<T>(rows.count, rows.width);
    const auto to = rows_of<T>(normed);
    without_gil([&] { chosen().normalise(rows, gains, biases, to); });
    return normed;
  }

  static py::tuple normalise_back(const Array<T>& x, const py::handle& gain,
                                  const py::handle& by_normed) {
    const auto rows = wide_rows(x), given = rows_of<const T>(by_normed, rows.count, rows.width);
    const float* gains = values_of<float>(gain, rows.width);
    const Array<T> by_x = aligned_matrix<T>(rows.count, rows.width);
    Array<float> by_gain = zeros<float>(rows.width), by_bias = zeros<float>(rows.width);
    const auto to = rows_of<T>(by_x);
    float *to_gain = by_gain.mutable_data(), *to_bias = by_bias.mutable_data();
    without_gil([&] { chosen().normalise_back(rows, gains, given, to, to_gain, to_bias); });
    return py::make_tuple(by_x, by_gain, by_bias);
  }

  static Array<T> attend(const Array<T>& queries, const py::handle& memory,
                         const py::handle& query_offsets, const py::handle& key_offsets,
                         bool causal) {
    const auto attention = attention_of(queries, memory, query_offsets, key_offsets, causal);
    const Array<T> mixed = like(attention.queries, attention.query_offsets[attention.sentences]);
    const auto to = rows_of<T>(mixed);
    without_gil([&] { chosen().attend(attention, to); });
    return mixed;
  }

  static py::tuple attend_back(const Array<T>& queries, const py::handle& memory,
                               const py::handle& query_offsets, const py::handle& key_offsets,
                               bool causal, const py::handle& by_mixed) {
    const auto attention = attention_of(queries, memory, query_offsets, key_offsets, causal);
    const auto given = rows_of<const T>(by_mixed, attention.queries.count, attention.queries.width);
    const size_t last = attention.sentences;
    const Array<T> by_queries = like(attention.queries, attention.query_offsets[last]);
    const Array<T> by_memory = like(attention.memory, attention.key_offsets[last]);
    const auto to_queries = rows_of<T>(by_queries), to_memory = rows_of<T>(by_memory);
    without_gil([&] { chosen().attend_back(attention, given, to_queries, to_memory); });
    return py::make_tuple(by_queries, by_memory);
  }

  static double loss_and_gradient(const Array<T>& scores, const py::handle& bias,
                                  const py::handle& labels, size_t classes, float smoothing,
                                  float consistency, const py::handle& by_bias) {
    const auto rows = rows_of<T>(scores);
    const View<int64_t> right = view<int64_t>(labels);
    require(rows.width % kHeadWidth == 0 && classes && classes <= rows.width);
    require(right.size && (rows.count == right.size || rows.count == 2 * right.size));
    for (const int64_t label : right) require(label < static_cast<int64_t>(classes));
    const Loss<T> loss{rows,       rows.count / right.size,
                       classes,    values_of<float>(bias, rows.width),
                       right.data, smoothing,
                       consistency};
    float* to_bias = rows_of<float>(by_bias, 1, rows.width).data;
    return without_gil([&] { return chosen().loss_and_gradient(loss, to_bias); });
  }

  static void define(py::module_& module) {
    const auto matrix = [](const char* name) { return py::arg(name).noconvert(); };
    module.def("normalise", &normalise, matrix("x"), py::arg("gain"), py::arg("bias"));
    module.def("normalise_back", &normalise_back, matrix("x"), py::arg("gain"),
               py::arg("by_normed"));
    module.def("attend", &attend, matrix("queries"), py::arg("memory"), py::arg("query_offsets"),
               py::arg("key_offsets"), py::arg("causal"));
    module.def("attend_back", &attend_back, matrix("queries"), py::arg("memory"),
               py::arg("query_offsets"), py::arg("key_offsets"), py::arg("causal"),
               py::arg("by_mixed"));
    module.def("loss_and_gradient", &loss_and_gradient, matrix("scores"), py::arg("bias"),
               py::arg("labels"), py::arg("classes"), py::arg("smoothing"), py::arg("consistency"),
               py::arg("by_bias"));
  }

 private:
  static RowsOf<const T> wide_rows(const Array<T>& matrix) {
    const auto rows = rows_of<const T>(matrix);
    require(rows.width % kHeadWidth == 0);
    return rows;
  }

  // A new matrix of the same shape. Its rows from `filled` on belong to no sentence, and are 0.
  static Array<T> like(RowsOf<const T> rows, size_t filled) {
    Array<T> matrix = aligned_matrix<T>(rows.count, rows.width);
    std::fill_n(matrix.mutable_data() + filled * rows.width, (rows.count - filled) * rows.width, 0);
    return matrix;
  }

  static const int64_t* offsets_into(RowsOf<const T> rows, View<int64_t> offsets) {
    require(offsets.size && offsets[0] == 0);
    for (size_t sentence = 1; sentence < offsets.size; ++sentence)
      require(offsets[sentence - 1] < offsets[sentence]);
    require(static_cast<size_t>(offsets[offsets.size - 1]) <= rows.count);
    return offsets.data;
  }

  static SentenceAttention<T> attention_of(const Array<T>& queries, const py::handle& memory,
                                           const py::handle& query_offsets,
                                           const py::handle& key_offsets, bool causal) {
    const auto asking = wide_rows(queries), seen = rows_of<const T>(memory);
    const View<int64_t> of_queries = view<int64_t>(query_offsets);
    const View<int64_t> of_keys = view<int64_t>(key_offsets);
    require(seen.width == 2 * asking.width && of_queries.size == of_keys.size);
    return {asking,           seen,  offsets_into(asking, of_queries), offsets_into(seen, of_keys),
            of_keys.size - 1, causal};
  }
};

}  // namespace smt
