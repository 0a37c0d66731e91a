// A stable sort of 64-bit values by their high half. The low half usually numbers a record.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace smt {

// `spare` is a buffer that the caller keeps between calls.
inline void sort_by_high_half(uint64_t* values, size_t count, std::vector<uint64_t>& spare) {
  constexpr size_t kFewValues = 40;
  constexpr int kDigitBits = 9;
  if (count <= kFewValues) {
    for (size_t next = 1; next < count; ++next) {
      const uint64_t value = values[next];
      size_t place = next;
      for (; place > 0 && values[place - 1] >> 32 > value >> 32; --place)
        values[place] = values[place - 1];
      values[place] = value;
    }
    return;
  }
  uint64_t differing = 0;
  for (size_t at = 0; at < count; ++at) differing |= values[at] ^ values[0];
  if (spare.size() < count) spare.resize(count);
  uint64_t *from = values, *to = spare.data();
  for (int shift = 32; shift < 64 && differing >> shift; shift += kDigitBits) {
    std::array<uint32_t, 1 << kDigitBits> places{};
    auto digit = [&](uint64_t value) { return value >> shift & (places.size() - 1); };
    for (size_t at = 0; at < count; ++at) ++places[digit(from[at])];
    uint32_t before = 0;
    for (uint32_t& place : places) place = std::exchange(before, before + place);
    for (size_t at = 0; at < count; ++at) to[places[digit(from[at])]++] = from[at];
    std::swap(from, to);
  }
  if (from != values) std::copy_n(from, count, values);
}

}  // namespace smt
