// Writing the streams of coded_table.h, in two passes.
//
// A palette's order is known only when the whole table has been seen. So TableEncoder::add() first
// turns each part into symbols, and counts them. decoder/model/table_writer.py then ranks each
// palette, and encode_symbols() turns the symbols into bytes.
#pragma once

#include <array>
#include <cmath>

#include "common/hashing.h"
#include "tables/coded_table.h"

namespace smt {

// A symbol has its kind in its four highest bits. The palettes come first.
enum SymbolKind : uint32_t {
  kSourceWord,
  kTargetWord,
  kLinkPattern,
  kReordering,
  kInverse,
  kDirect,
  kPalettes,
  kNumber = kPalettes,
  kTwoBytes,
  kBlockStart
};
constexpr int kValueBits = 28;
constexpr uint32_t kValueMask = (1u << kValueBits) - 1;

class TableEncoder {
 public:
  // By palette. Rows are numbered in the order of their first use.
  std::array<std::vector<int64_t>, kPalettes> uses;
  std::array<std::vector<float>, kPalettes> rows;
  RaggedVector<uint8_t> link_patterns;

  TableEncoder(size_t source_words, size_t target_words, size_t scores, size_t reordering)
      : score_count_(scores), reordering_row_(1 + reordering) {
    uses[kSourceWord].resize(source_words);
    uses[kTargetWord].resize(target_words);
  }

  std::vector<uint32_t> add_sources(const PartView& part) {
    for (size_t phrase = 0; phrase < part.sources.size(); ++phrase) {
      add_phrase(kSourceWord, part.sources[phrase], sources_);
      add(kNumber, part.entries_per_source[phrase]);
    }
    return std::move(symbols_);
  }

  std::vector<uint32_t> add_entries(const PartView& part) {
    const size_t reordering = reordering_row_.size() - 1;
    std::vector<uint32_t> patterns(part.link_patterns.size(), IndexMap::kAbsent);
    symbols_.reserve(part.targets.values.size + part.targets.size() * (4 + score_count_));
    for (size_t entry = 0; entry < part.targets.size(); ++entry) {
      add_phrase(kTargetWord, part.targets[entry], targets_);
      uint32_t& pattern = patterns[part.link_pattern[entry]];
      if (pattern == IndexMap::kAbsent)
        pattern = pattern_number(part.link_patterns[part.link_pattern[entry]]);
      use(kLinkPattern, pattern);
      reordering_row_[0] = part.pair_counts[entry];
      std::copy_n(part.reordering.data + entry * reordering, reordering,
                  reordering_row_.data() + 1);
      use_row(kReordering, {reordering_row_.data(), reordering_row_.size()});
      const float* scores = part.scores.data + entry * score_count_;
      auto score = [&](size_t column) { return column < score_count_ ? scores[column] : 0; };
      const float inverse[] = {part.target_counts[entry], score(kInverseColumn)};
      const float direct[] = {part.source_counts[entry], score(kDirectColumn)};
      use_row(kInverse, {inverse, 2});
      use_row(kDirect, {direct, 2});
      for (size_t column = 0; column < score_count_; ++column)
        if (column != kInverseColumn && column != kDirectColumn) add_score(scores[column]);
    }
    return std::move(symbols_);
  }

 private:
  struct Stream {
    size_t rows = 0;
    PhraseWords last;
  };

  static uint32_t bits_of(float value) {
    uint32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
  }

  void add(SymbolKind kind, size_t value) {
    if (value > kValueMask) throw std::length_error("the phrase table is too large");
    symbols_.push_back(kind << kValueBits | value);
  }

  void use(SymbolKind palette, uint32_t row) {
    ++uses[palette].at(row);
    add(palette, row);
  }

  // Rows are told apart by their hashes. Returns the row's number, and whether the row is new.
  std::pair<uint32_t, bool> number_of(SymbolKind palette, uint64_t hash) {
    const uint32_t count = uses[palette].size(), number = numbers_[palette].insert(hash, count);
    if (number == count) uses[palette].push_back(0);
    return {number, number == count};
  }

  uint32_t pattern_number(View<uint8_t> positions) {
    uint64_t hash = 0;
    for (const uint8_t position : positions) hash = hash_more(hash, position);
    const auto [number, is_new] = number_of(kLinkPattern, hash);
    if (is_new) link_patterns.add_row(positions);
    return number;
  }

  void use_row(SymbolKind palette, View<float> row) {
    uint64_t hash = 0;
    for (size_t at = 0; at < row.size; at += 2)
      hash = hash_more(hash, pack(bits_of(row[at]), at + 1 < row.size ? bits_of(row[at + 1]) : 0));
    const auto [number, is_new] = number_of(palette, hash);
    if (is_new) rows[palette].insert(rows[palette].end(), row.begin(), row.end());
    use(palette, number);
  }

  void add_score(float score) {
    const float steps = -score / kScoreStep;
    if (steps >= 0 && steps < 1 << 20 && static_cast<uint32_t>(steps) == steps)
      return add(kNumber, 1 + static_cast<uint32_t>(steps));
    add(kNumber, 0);
    add(kTwoBytes, bits_of(score) & 0xFFFF);
    add(kTwoBytes, bits_of(score) >> 16);
  }

  void add_phrase(SymbolKind palette, View<int32_t> words, Stream& stream) {
    if (words.size > kLongestStoredPhrase) throw std::length_error("a phrase is too long");
    if (stream.rows++ % kBlockRows == 0) {
      add(kBlockStart, 0);
      stream.last.size = 0;
    }
    const size_t most = std::min({words.size, stream.last.size, kMostSharedWords});
    size_t shared = 0;
    while (shared < most && words[shared] == stream.last.ids[shared]) ++shared;
    add(kNumber, (words.size - shared) * (kMostSharedWords + 1) + shared);
    for (size_t at = shared; at < words.size; ++at) use(palette, stream.last.ids[at] = words[at]);
    stream.last.size = words.size;
  }

  size_t score_count_;
  std::vector<float> reordering_row_;
  std::array<IndexMap, kPalettes> numbers_;
  Stream sources_, targets_;
  std::vector<uint32_t> symbols_;
};

struct EncodedSymbols {
  std::vector<uint8_t> bytes;
  std::vector<int64_t> block_starts;
};

// `codes` gives the place of each row in its ranked palette.
inline EncodedSymbols encode_symbols(View<uint32_t> symbols,
                                     const std::array<View<uint32_t>, kPalettes>& codes) {
  EncodedSymbols encoded;
  encoded.bytes.resize(4 * symbols.size);
  uint8_t* next = encoded.bytes.data();
  for (const uint32_t symbol : symbols) {
    const uint32_t kind = symbol >> kValueBits;
    uint32_t value = symbol & kValueMask;
    if (kind == kBlockStart) {
      encoded.block_starts.push_back(next - encoded.bytes.data());
    } else if (kind == kTwoBytes) {
      *next++ = value;
      *next++ = value >> 8;
    } else {
      if (kind < kPalettes) value = codes[kind][value];
      for (; value >= 128; value >>= 7) *next++ = value | 128;
      *next++ = value;
    }
  }
  encoded.bytes.resize(next - encoded.bytes.data());
  return encoded;
}

}  // namespace smt
