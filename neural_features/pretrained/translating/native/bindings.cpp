// The Python face of the attention kernel. `_native.pyi` documents the arguments.
#include "attention.h"
#include "common/arrays.h"

namespace smt {
namespace {

template <class T>
bool has_shape(const Array<T>& array, std::vector<py::ssize_t> shape) {
  return std::equal(shape.begin(), shape.end(), array.shape(), array.shape() + array.ndim());
}

py::array attend_to_rows(const Array<float>& queries, const Array<uint16_t>& keys,
                         const Array<uint16_t>& values, const Array<int64_t>& rows,
                         const Array<float>& bias) {
  const py::ssize_t prefixes = queries.shape(0), count = queries.shape(1), width = queries.shape(2);
  const py::ssize_t height = keys.shape(0), heads = keys.shape(1), seen = rows.shape(1);
  if (!heads || !seen || count % heads || width % kLanes ||
      !has_shape(keys, {height, heads, width}) || !has_shape(values, {height, heads, width}) ||
      !has_shape(rows, {prefixes, seen}) || !has_shape(bias, {prefixes, count, seen}))
    throw std::invalid_argument("the shapes do not fit");
  if (std::any_of(rows.data(), rows.data() + rows.size(),
                  [&](int64_t row) { return row < 0 || row >= height; }))
    throw std::out_of_range("a row lies outside the matrix");
  const Attention attention{keys.data(), values.data(), size_t(heads), size_t(count),
                            size_t(width)};
  std::vector<float> mixed(prefixes * count * width), shares;
  without_gil([&] {
    for (py::ssize_t prefix = 0; prefix < prefixes; ++prefix)
      attend(attention, queries.data() + prefix * count * width, rows.data() + prefix * seen, seen,
             bias.data() + prefix * count * seen, shares, &mixed[prefix * count * width]);
  });
  return to_array(std::move(mixed)).reshape({prefixes, count, width});
}

}  // namespace
}  // namespace smt

PYBIND11_MODULE(_native, module) {
  using namespace smt;
  module.attr("LANES") = kLanes;
  module.def("attend", &attend_to_rows, py::arg("queries"), py::arg("keys"), py::arg("values"),
             py::arg("rows"), py::arg("bias"));
}
