// Rows of unequal length, whose values and offsets are bit-packed.
//
// PackedRows views a `PackedRows` of ../aligned/packed_rows.py, which may be mapped from a damaged
// file. `rows[row]` checks the row's offsets, and `row.below(at, limit)` checks one of its values.
#pragma once

#include "common/packed.h"
#include "tables/damage.h"

namespace smt {

// The range from `offsets[row]` to `offsets[row + 1]`, which must lie within `size` elements.
inline IndexRange checked_packed_range(const PackedColumn& offsets, size_t row, size_t size) {
  const size_t begin = offsets[row], end = offsets[row + 1];
  if (begin > end || end > size) damaged(offsets.bytes);
  return {begin, end};
}

struct PackedRow {
  const PackedColumn* values;
  size_t first, size;

  uint32_t below(size_t at, size_t limit) const {
    const uint64_t value = (*values)[first + at];
    if (value >= limit) damaged(values->bytes);
    return value;
  }
};

struct PackedRows {
  PackedColumn values, offsets;

  size_t size() const { return offsets.size - 1; }
  PackedRow operator[](size_t row) const {
    const auto [begin, end] = checked_packed_range(offsets, row, values.size);
    return {&values, begin, end - begin};
  }
};

}  // namespace smt
