// The kernels for any CPU, in whatever instructions the compiler may assume.
#include "../kernels.h"

namespace smt::plain {

constexpr size_t kLanes = 4, kTileRows = 4, kTileVectors = 2;
constexpr int kInputOffset = 0;
#include "../vectors.h"

// A pair of products fits in 16 bits, in which every CPU multiplies quickly.
inline Ints add_products(Ints sums, Ints inputs, Ints weights) {
  typedef int16_t Shorts __attribute__((vector_size(sizeof(Ints))));
  typedef uint16_t UnsignedShorts __attribute__((vector_size(sizeof(Ints))));
  const auto low_bytes = [](Ints bytes) { return Shorts(UnsignedShorts(bytes) << 8) >> 8; };
  const Ints pairs =
      Ints(low_bytes(inputs) * low_bytes(weights) + (Shorts(inputs) >> 8) * (Shorts(weights) >> 8));
  return sums + (Ints(Bits(pairs) << 16) >> 16) + (pairs >> 16);
}

inline bool any_above(Floats values, float bar) { return highest(values) > bar; }

#include "../table.h"

}  // namespace smt::plain

const smt::Kernels* smt::plain_kernels() {
  static constexpr Kernels kernels = plain::table("plain");
  return &kernels;
}
