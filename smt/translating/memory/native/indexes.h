// Indexes from the n-grams of a source sentence to the pairs that hold them, oldest first.
//
// The stored pairs have a mapped index, which postings_of() builds. The learnt pairs have an index
// that grows. FuzzySearch reads either through postings(), pair_at(), length() and source().
#pragma once

#include <deque>

#include "pairs.h"

namespace smt {

constexpr size_t kStoredOrder = 2, kLearntOrder = 3;

// The rows from `first` up to `stop` of an index that has `buckets` rows. A row lists each pair
// that has an n-gram whose key falls into the row. Pairs whose `counts` are 0 are left out.
inline RaggedVector<uint32_t> postings_of(RaggedView<> source, View<Code> codes,
                                          View<uint32_t> counts, size_t buckets, size_t first,
                                          size_t stop) {
  std::vector<Code> words;
  std::vector<size_t> pair_rows;
  // Each row's latest pair and its size are side by side, so that they cost a single cache miss.
  struct Row {
    uint32_t latest = UINT32_MAX, size = 0;
  };
  std::vector<Row> seen;
  auto for_each_posting = [&](auto visit) {
    seen.assign(stop - first, {});
    for (uint32_t pair = 0; pair < counts.size; ++pair) {
      if (counts[pair] == 0) continue;
      words.clear();
      for (const int32_t& id : source[pair]) words.push_back(codes[checked_index(id, codes.size)]);
      pair_rows.clear();
      for (size_t order = 1; order <= kStoredOrder; ++order)
        for (size_t at = 0; at + order <= words.size(); ++at) {
          const size_t row = slot_of(ngram_key(&words[at], order), buckets) - first;
          if (row >= seen.size()) continue;
          __builtin_prefetch(&seen[row]);
          pair_rows.push_back(row);
        }
      for (const size_t row : pair_rows)
        if (std::exchange(seen[row].latest, pair) != pair) visit(row, seen[row].size++, pair);
    }
  };
  RaggedVector<uint32_t> rows;
  for_each_posting([](size_t, uint32_t, uint32_t) {});
  for (const Row& row : seen) rows.offsets.push_back(rows.offsets.back() + row.size);
  rows.values.resize(rows.offsets.back());
  for_each_posting(
      [&](size_t row, uint32_t at, uint32_t pair) { rows.values[rows.offsets[row] + at] = pair; });
  return rows;
}

struct StoredIndex {
  PairArrays pairs;
  PackedRows buckets;
  View<uint16_t> lengths;  // Of each source. They are small enough to stay in the CPU's cache.
  std::vector<bool> hidden{};

  size_t size() const { return pairs.size(); }
  PackedRow postings(uint64_t key) const { return buckets[slot_of(key, buckets.size())]; }
  uint32_t pair_at(const PackedRow& postings, size_t at) const {
    return postings.below(at, size());
  }
  bool is_hidden(uint32_t pair) const { return pair < hidden.size() && hidden[pair]; }
  size_t length(uint32_t pair) const { return lengths[pair]; }

  const std::vector<Code>& source(uint32_t pair, std::vector<Code>& buffer) const {
    pairs.source.read_codes(pair, buffer);
    return buffer;
  }
};

class LearntIndex {
 public:
  struct Posting {
    uint32_t pair, position;
  };

  void add(Pair&& pair, int32_t document) {
    const auto& words = pair.source.codes;
    for (size_t order = 1; order <= kLearntOrder; ++order)
      for (uint32_t at = 0; at + order <= words.size(); ++at) {
        const uint32_t row = rows_by_key_.insert(ngram_key(&words[at], order), rows_.size());
        if (row == rows_.size()) rows_.emplace_back();
        rows_[row].push_back({static_cast<uint32_t>(size()), at});
      }
    lengths_.push_back(words.size());
    documents_.push_back(document);
    pairs_.push_back(std::move(pair));
  }

  size_t size() const { return lengths_.size(); }
  const Pair& operator[](uint32_t pair) const { return pairs_[pair]; }
  int32_t document(uint32_t pair) const { return documents_[pair]; }

  View<Posting> postings(uint64_t key) const {
    const uint32_t row = rows_by_key_.find(key);
    return row == IndexMap::kAbsent ? View<Posting>{}
                                    : View<Posting>{rows_[row].data(), rows_[row].size()};
  }
  uint32_t pair_at(View<Posting> postings, size_t at) const { return postings[at].pair; }
  bool is_hidden(uint32_t) const { return false; }
  size_t length(uint32_t pair) const { return lengths_[pair]; }
  const std::vector<Code>& source(uint32_t pair, std::vector<Code>&) const {
    return pairs_[pair].source.codes;
  }

 private:
  std::deque<Pair> pairs_;
  std::vector<uint32_t> lengths_;
  std::vector<int32_t> documents_;
  IndexMap rows_by_key_;
  std::deque<std::vector<Posting>> rows_;
};

}  // namespace smt
