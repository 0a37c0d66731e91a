// Grouping and sorting the records of a bucket.
//
// Counting needs only to bring equal phrases together, so it hashes. Phrases are told apart by
// their 64-bit hashes. Only the entries that the table keeps are ever sorted.
#pragma once

#include "common/hashing.h"
#include "common/radix_sort.h"
#include "records.h"

namespace smt {

// The eight bytes from `start` on, with zeros past the end.
inline uint64_t eight_bytes(Bytes bytes, size_t start) {
  uint64_t loaded;
  std::memcpy(&loaded, bytes.data() + start, sizeof loaded);
  const int half_bits = 4 * std::clamp<int64_t>(bytes.size() - start, 0, 8);
  return loaded & ((uint64_t{1} << half_bits << half_bits) - 1);
}

// The first eight bytes as a number that sorts as they do.
inline uint64_t leading_bytes(Bytes bytes) { return __builtin_bswap64(eight_bytes(bytes, 0)); }

inline uint64_t hash_of(Bytes bytes) {
  uint64_t hash = scramble(bytes.size());
  for (size_t at = 0; at < bytes.size(); at += kChunk)
    hash = hash_more(hash_more(hash, eight_bytes(bytes, at)), eight_bytes(bytes, at + 8));
  return hash;
}

inline std::vector<Record> records_of(Bytes bytes) {
  std::vector<Record> records;
  records.reserve(bytes.size() / 24);
  for (size_t at = 0; at < bytes.size(); at += records.back().size())
    records.emplace_back(&bytes[at]);
  return records;
}

// Groups are numbered in the order of their first records.
struct Groups {
  std::vector<uint32_t> of_record;
  uint32_t count = 0;
};

// Groups the records that agree in `part`.
inline Groups grouped(const std::vector<Record>& records, Bytes (Record::*part)() const) {
  constexpr size_t kLookAhead = 16;
  std::vector<uint64_t> hashes(records.size() + kLookAhead);
  for (size_t at = 0; at < records.size(); ++at) hashes[at] = hash_of((records[at].*part)());
  // A slot holds a record's number plus one. Small slots keep the table in the CPU's cache.
  std::vector<uint32_t> slots(3 * records.size() + 1);
  Groups groups{std::vector<uint32_t>(records.size())};
  for (uint32_t at = 0; at < records.size(); ++at) {
    load_early(&slots[slot_of(hashes[at + kLookAhead], slots.size())]);
    size_t slot = slot_of(hashes[at], slots.size());
    while (slots[slot] && hashes[slots[slot] - 1] != hashes[at])
      slot = slot + 1 < slots.size() ? slot + 1 : 0;
    if (!slots[slot]) {
      slots[slot] = at + 1;
      groups.of_record[at] = groups.count++;
    } else {
      groups.of_record[at] = groups.of_record[slots[slot] - 1];
    }
  }
  return groups;
}

// Sorts by four bytes of the keys from `depth` on, and then sorts each run of ties by later bytes.
inline void sort_from(const std::vector<Record>& records, uint64_t* rows, size_t count,
                      size_t depth, std::vector<uint64_t>& spare) {
  bool has_bytes = false;
  for (size_t at = 0; at < count; ++at) {
    const Bytes key = records[static_cast<uint32_t>(rows[at])].key();
    const Bytes rest = key.substr(std::min(depth, key.size()));
    has_bytes |= !rest.empty();
    rows[at] = pack(leading_bytes(rest) >> 32, rows[at]);
  }
  if (!has_bytes) return;
  sort_by_high_half(rows, count, spare);
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    while (end < count && rows[end] >> 32 == rows[begin] >> 32) ++end;
    if (end - begin > 1) sort_from(records, rows + begin, end - begin, depth + 4, spare);
  }
}

// The numbers of the chosen records, in the order of their keys.
inline std::vector<uint32_t> sorted_by_key(const std::vector<Record>& records,
                                           View<int64_t> chosen) {
  std::vector<uint64_t> rows(chosen.begin(), chosen.end()), spare;
  sort_from(records, rows.data(), rows.size(), 0, spare);
  return {rows.begin(), rows.end()};
}

}  // namespace smt
