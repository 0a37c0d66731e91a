// Packed arrays as Python sees them. Any extension can view a field with `packed_column_of`.
#pragma once

#include <pybind11/stl.h>

#include <numeric>

#include "common/arrays.h"
#include "common/packed.h"

namespace smt {

// `packed` is a Python `Packed`. The column is valid for as long as that object lives.
inline PackedColumn packed_column_of(const py::handle& packed, size_t field = 0) {
  const auto widths = packed.attr("widths").cast<std::vector<size_t>>();
  return {view<uint8_t>(packed.attr("bytes")).data, py::len(packed),
          std::accumulate(widths.begin(), widths.end(), size_t{0}),
          std::accumulate(widths.begin(), widths.begin() + field, size_t{0}),
          (uint64_t{1} << widths.at(field)) - 1};
}

inline Array<uint8_t> pack_rows(const Array<int64_t>& fields, const std::vector<int>& widths) {
  const auto values = view<int64_t>(fields);
  const size_t row_bits = std::accumulate(widths.begin(), widths.end(), 0);
  const size_t rows = values.size / widths.size();
  return to_array(without_gil([&] {
    std::vector<uint8_t> bytes((rows * row_bits + 7) / 8 + kPackedPadding);
    const int64_t* value = values.data;
    for (size_t row = 0, bit = 0; row < rows; ++row) {
      for (const int width : widths) {
        if (width > kWidestField || static_cast<uint64_t>(*value) >> width)
          throw std::invalid_argument("a value does not fit into its field");
        write_field(bytes.data(), bit, *value++);
        bit += width;
      }
    }
    return bytes;
  }));
}

inline Array<int64_t> unpack_field(const py::object& packed, size_t field,
                                   const Array<int64_t>& wanted) {
  const PackedColumn column = packed_column_of(packed, field);
  const auto rows = view<int64_t>(wanted);
  return to_array(without_gil([&] {
    std::vector<int64_t> values(rows.size);
    for (size_t at = 0; at < rows.size; ++at) {
      if (static_cast<size_t>(rows[at]) >= column.size) throw std::out_of_range("no such row");
      values[at] = column[rows[at]];
    }
    return values;
  }));
}

inline void bind_packed(py::module_& module) {
  module.def("pack_rows", &pack_rows, py::arg("fields"), py::arg("widths"));
  module.def("unpack_field", &unpack_field, py::arg("packed"), py::arg("field"), py::arg("rows"));
}

}  // namespace smt
