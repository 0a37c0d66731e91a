// Checking the arrays that Python passes to the kernels, and choosing the instruction set.
#pragma once

#include <atomic>
#include <memory>

#include "../kernels.h"
#include "common/arrays.h"

namespace smt {

// The instruction sets that this CPU can run, the fastest first.
inline std::vector<const Kernels*> runnable_kernels() {
  std::vector sets{avx512_vnni_kernels(), avx2_kernels(), neon_kernels(), plain_kernels()};
  sets.erase(std::remove(sets.begin(), sets.end(), nullptr), sets.end());
  return sets;
}

inline std::atomic<const Kernels*> chosen_kernels{nullptr};

inline const Kernels& kernels() { return *chosen_kernels; }

inline void require(bool fits) {
  if (!fits) throw std::invalid_argument("the shapes do not fit");
}

// Reads a matrix whose rows are contiguous, or a pair of such a matrix and the numbers of some of
// its rows. The result is valid for as long as the caller keeps `argument` alive.
template <class T = const float>
RowsOf<T> rows_of(const py::handle& argument) {
  using Value = std::remove_const_t<T>;
  if (py::isinstance<py::tuple>(argument)) {
    const auto pair = py::reinterpret_borrow<py::tuple>(argument);
    RowsOf<T> rows = rows_of<T>(py::object(pair[0]));
    const View<int64_t> chosen = view<int64_t>(py::object(pair[1]));
    for (const int64_t row : chosen)
      if (static_cast<size_t>(row) >= rows.count)
        throw std::out_of_range("a row lies outside the matrix");
    return {rows.data, chosen.size, rows.width, rows.stride, chosen.data};
  }
  if (!py::array_t<Value, 0>::check_(argument)) throw py::type_error("an array has the wrong type");
  auto matrix = py::reinterpret_borrow<py::array>(argument);
  require(matrix.ndim() == 2);
  const size_t count = matrix.shape(0), width = matrix.shape(1);
  require(!count || (matrix.strides(0) >= 0 && (width < 2 || matrix.strides(1) == sizeof(T))));
  const size_t stride = matrix.strides(0) / sizeof(T);
  if constexpr (std::is_const_v<T>)
    return {static_cast<T*>(matrix.data()), count, width, stride};
  else
    return {static_cast<T*>(matrix.mutable_data()), count, width, stride};
}

template <class T>
RowsOf<T> rows_of(const py::handle& argument, size_t count, size_t width) {
  const RowsOf<T> rows = rows_of<T>(argument);
  require(rows.count == count && rows.width == width);
  return rows;
}

template <class T>
const T* values_of(const py::handle& argument, size_t count) {
  const View<T> values = view<T>(argument);
  require(values.size == count);
  return values.data;
}

// An array that starts at a cache line, so that no vector straddles two lines.
template <class T>
Array<T> aligned_matrix(size_t count, size_t width) {
  constexpr size_t kCacheLine = 64;
  const Array<uint8_t> buffer(count * width * sizeof(T) + kCacheLine);
  const size_t skipped = -reinterpret_cast<uintptr_t>(buffer.data()) % kCacheLine;
  return Array<T>({count, width}, reinterpret_cast<const T*>(buffer.data() + skipped), buffer);
}

template <class T>
Array<T> zeros(size_t count) {
  Array<T> values = aligned_matrix<T>(1, count).reshape({count});
  std::fill_n(values.mutable_data(), count, T{});
  return values;
}

}  // namespace smt
