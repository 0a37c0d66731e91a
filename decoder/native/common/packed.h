// Unsigned integers in as few bits as they need. decoder/base/packed.py is the same in Python.
//
// A packed array has rows of one or more fields, each of a fixed width, with no gaps between them.
// `column[row]` reads one field of a row. `packed_column_of` in packed_bindings.h makes the column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace smt {

// Eight bytes are read at once, so a packed array ends with this many spare bytes.
constexpr size_t kPackedPadding = 8;
constexpr int kWidestField = 57;

struct PackedColumn {
  const uint8_t* bytes = nullptr;
  size_t size = 0;
  size_t row_bits = 0, first_bit = 0;
  uint64_t mask = 0;

  uint64_t operator[](size_t row) const {
    const size_t bit = row * row_bits + first_bit;
    uint64_t loaded;
    std::memcpy(&loaded, bytes + bit / 8, sizeof loaded);
    return loaded >> bit % 8 & mask;
  }

  const uint8_t* address(size_t row) const { return bytes + (row * row_bits + first_bit) / 8; }
};

// The field must still be zero, and `value` must fit into it.
inline void write_field(uint8_t* bytes, size_t bit, uint64_t value) {
  uint64_t loaded;
  std::memcpy(&loaded, bytes + bit / 8, sizeof loaded);
  loaded |= value << bit % 8;
  std::memcpy(bytes + bit / 8, &loaded, sizeof loaded);
}

}  // namespace smt
