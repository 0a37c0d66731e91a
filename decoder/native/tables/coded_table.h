// The phrase table as format version 2 stores it. Only phrase_table.h reads it, and
// table_encoder.h writes it.
//
// There is one stream of bytes for the source phrases and one for the entries. Both consist of
// numbers with seven bits to a byte, and are cut into blocks of kBlockRows rows. An index gives the
// start of each block. Values that recur are listed once in a palette, commonest first, so that
// their codes mostly take one byte.
//
//   phrase:  8 * (new words) + (words shared with the start of the row before), then the new words
//   source:  a phrase, and the number of its entries
//   entry:   a phrase, codes for the link pattern and the three palettes of scores, other scores
//
// Smoothed probabilities and reordering scores follow from counts, so each is listed with its
// count, and few such rows are distinct. Any other score is 1 + its number of steps below zero, or
// else 0 and the four bytes of the float. The format itself therefore rounds nothing.
#pragma once

#include <algorithm>

#include "common/packed.h"
#include "tables/damage.h"
#include "tables/rows.h"

namespace smt {

constexpr size_t kMostSharedWords = 7;
constexpr float kScoreStep = 0.125f;  // `SCORE_STEP` in decoder/model/tables/part.py is the same.
// The columns of p(f|e) and p(e|f) in a table of Moses.
constexpr size_t kInverseColumn = 0, kDirectColumn = 2;

class ByteReader {
 public:
  ByteReader() = default;
  ByteReader(View<uint8_t> stream, const PackedColumn& starts, size_t block) : stream_(stream) {
    place_ = starts[block];
    if (place_ > stream.size) damaged(starts.bytes);
  }

  size_t number() {
    size_t value = byte();
    if (value < 128) return value;
    value &= 127;
    for (int shift = 7; shift < 35; shift += 7) {
      const size_t next = byte();
      value |= (next & 127) << shift;
      if (next < 128) return value;
    }
    fail();
  }

  size_t number_below(size_t limit) {
    const size_t value = number();
    if (value >= limit) fail();
    return value;
  }

  float score() {
    if (const size_t steps = number()) return (1 - static_cast<int64_t>(steps)) * kScoreStep;
    const uint8_t bytes[] = {byte(), byte(), byte(), byte()};
    float value;
    std::memcpy(&value, bytes, sizeof value);
    if (!(std::abs(value) <= kLargestScore)) fail();
    return value;
  }

  // `words` holds the phrase of the row before. The palette has every word of the vocabulary.
  void phrase(View<int32_t> palette, PhraseWords& words) {
    const size_t sizes = number(), shared = sizes % (kMostSharedWords + 1);
    const size_t size = shared + sizes / (kMostSharedWords + 1);
    if (shared > words.size || size > kLongestStoredPhrase) fail();
    for (size_t at = shared; at < size; ++at)
      words.ids[at] = checked_index(palette[number_below(palette.size)], palette.size);
    words.size = size;
  }

  [[noreturn]] void fail() const { damaged(stream_.data); }

 private:
  uint8_t byte() {
    if (place_ == stream_.size) fail();
    return stream_[place_++];
  }

  View<uint8_t> stream_;
  size_t place_ = 0;
};

struct CodedTable {
  struct CountedScore {
    float count, score;
  };

  View<uint8_t> sources, entries;
  PackedColumn source_starts, first_entries, entry_starts;  // By block.
  View<int32_t> source_words, target_words;
  View<CountedScore> inverse, direct;  // With the count of the target, and of the source.
  View<float> reordering;              // A row has the count of the pair, and then the scores.
  size_t reordering_rows = 0, reordering_count = 0, pattern_count = 0, entry_count = 0;

  ByteReader start_block(size_t block, SourcePhrase& source) const {
    source.words.size = 0;
    source.entries.end = first_entries[block];
    if (static_cast<size_t>(source.entries.end) > entry_count) damaged(first_entries.bytes);
    return {sources, source_starts, block};
  }

  ByteReader start_block(size_t block, Entry& entry) const {
    entry.target.size = 0;
    return {entries, entry_starts, block};
  }

  void read_next(ByteReader& bytes, SourcePhrase& source) const {
    bytes.phrase(source_words, source.words);
    source.entries.begin = source.entries.end;
    source.entries.end += bytes.number_below(entry_count - source.entries.begin + 1);
  }

  void read_next(ByteReader& bytes, Entry& entry) const {
    bytes.phrase(target_words, entry.target);
    entry.link_pattern = bytes.number_below(pattern_count);
    const float* row = &reordering[bytes.number_below(reordering_rows) * (1 + reordering_count)];
    const CountedScore& by_target = inverse[bytes.number_below(inverse.size)];
    const CountedScore& by_source = direct[bytes.number_below(direct.size)];
    entry.reordering = row + 1;
    entry.counts = {checked_score(by_target.count), checked_score(by_source.count),
                    checked_score(row[0])};
    for (size_t column = 0; column < entry.scores.size(); ++column)
      entry.scores[column] = column == kInverseColumn  ? checked_score(by_target.score)
                             : column == kDirectColumn ? checked_score(by_source.score)
                                                       : bytes.score();
  }
};

}  // namespace smt
