// The memory-mapped phrase table. Other code reads it only through this header, so the format can
// change without a change to the search.
//
// A "phrase" is the number of a source phrase, in lexicographic order. An "entry" is the number of
// a phrase pair; the entries of one phrase are consecutive. To look up the start of a sentence:
//
//   EntryReader read(table);
//   for_each_prefix(table, word_ids, [&](size_t length, size_t phrase, EntryRange entries) {
//     for (int64_t entry = entries.begin; entry < entries.end; ++entry) use(read(entry).target);
//   });
//
// The table holds views only. `phrase_table_of` in table_bindings.h makes it from Python's table.
// Python has checked the shapes of the arrays, and the readers check the values that they read.
#pragma once

#include <type_traits>

#include "tables/array_table.h"
#include "tables/coded_table.h"
#include "tables/vocabulary.h"

namespace smt {

struct PhraseTable {
  Vocabulary source_vocabulary, target_vocabulary;
  size_t source_count = 0, entry_count = 0, score_count = 0, reordering_count = 0;

  // Only the readers below use these.
  View<int64_t> first_source;  // By word: the first phrase that starts with it or a later word.
  RaggedView<uint8_t> link_patterns;
  bool is_coded = false;
  CodedTable coded;
  ArrayTable arrays;

  // Calls visit(source_position, target_position) for each word link inside the phrase pair.
  template <class Visit>
  void for_each_link(const Entry& entry, size_t source_length, Visit visit) const {
    const auto positions = checked_row(link_patterns, entry.link_pattern);
    if (positions.size % 2) damaged(link_patterns.offsets.data);
    for (size_t next = 0; next < positions.size; next += 2)
      visit(size_t{checked_index(positions[next], source_length)},
            size_t{checked_index(positions[next + 1], entry.target.size)});
  }
};

// Reads source phrases or entries by their number. A row is valid until the next is read.
template <class Row>
class RowReader {
 public:
  explicit RowReader(const PhraseTable& table) : table_(table) {
    if constexpr (std::is_same_v<Row, Entry>) row_.scores.resize(table.score_count);
  }

  const Row& operator()(size_t number) {
    if (!table_.is_coded) {
      table_.arrays.read(number, row_);
      return row_;
    }
    if (number / kBlockRows != block_ || number + 1 < next_) {
      block_ = number / kBlockRows;
      next_ = block_ * kBlockRows;
      bytes_ = table_.coded.start_block(block_, row_);
    }
    ByteReader bytes = bytes_;  // A local copy can stay in registers.
    for (; next_ <= number; ++next_) table_.coded.read_next(bytes, row_);
    bytes_ = bytes;
    return row_;
  }

 private:
  const PhraseTable& table_;
  size_t block_ = SIZE_MAX, next_ = 0;
  ByteReader bytes_;
  Row row_;
};

using SourceReader = RowReader<SourcePhrase>;
using EntryReader = RowReader<Entry>;

// The first phrase from `begin` up to `end` that is not `is_before`, or else `end`. It searches
// among the starts of blocks, and then reads through one block.
template <class IsBefore>
size_t first_phrase_not(SourceReader& read, size_t begin, size_t end, IsBefore is_before) {
  size_t low = begin / kBlockRows + 1, high = (end + kBlockRows - 1) / kBlockRows;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (is_before(read(middle * kBlockRows))) {
      begin = middle * kBlockRows;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  while (begin < end && is_before(read(begin))) ++begin;
  return begin;
}

// Calls visit(length, phrase, entries) for each start of `words` that is a source phrase.
template <class Visit>
void for_each_prefix(const PhraseTable& table, View<int32_t> words, Visit visit) {
  if (words.size == 0 || words[0] == Vocabulary::kMissing) return;
  auto [phrase, end] = checked_range(table.first_source, words[0], table.source_count);
  SourceReader read(table);
  for (size_t length = 1; length <= words.size; ++length) {
    auto is_before = [&](const SourcePhrase& source) {
      const View<int32_t> stored = source.words.view();
      return std::lexicographical_compare(stored.begin(), stored.end(), words.data,
                                          words.data + length);
    };
    // A longer phrase is mostly near the shorter one, so the range is first widened step by step.
    size_t bound = phrase;
    if (length == 2) bound = end;
    for (size_t step = kBlockRows; length > 2 && bound < end; step *= 4) {
      bound = std::min(end, (bound + step) / kBlockRows * kBlockRows);
      if (bound == end || !is_before(read(bound))) break;
      phrase = bound;
    }
    phrase = first_phrase_not(read, phrase, bound, is_before);
    if (phrase == end) return;
    const SourcePhrase& found = read(phrase);
    if (found.words.size < length || !std::equal(words.data, words.data + length, found.words.ids))
      return;
    if (found.words.size == length) visit(length, phrase, found.entries);
  }
}

}  // namespace smt
