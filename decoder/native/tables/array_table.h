// The phrase table as format version 1 stores it: a plain array for each column.
// decoder/model/tables/arrays.py describes the arrays. Only phrase_table.h reads them.
#pragma once

#include "tables/damage.h"
#include "tables/rows.h"

namespace smt {

struct ArrayTable {
  RaggedView<> sources, targets;
  View<int64_t> first_entry;
  View<int32_t> link_pattern;
  View<float> scores, reordering, counts;
  size_t source_words = 0, target_words = 0, pattern_count = 0, reordering_count = 0;

  void read(size_t phrase, SourcePhrase& source) const {
    read_words(sources, phrase, source_words, source.words);
    const auto [begin, end] = checked_range(first_entry, phrase, targets.size());
    source.entries = {static_cast<int64_t>(begin), static_cast<int64_t>(end)};
  }

  void read(size_t number, Entry& entry) const {
    read_words(targets, number, target_words, entry.target);
    for (size_t column = 0; column < entry.scores.size(); ++column)
      entry.scores[column] = checked_score(scores[number * entry.scores.size() + column]);
    entry.reordering = reordering.data + number * reordering_count;
    const float* row = &counts[3 * number];
    entry.counts = {checked_score(row[0]), checked_score(row[1]), checked_score(row[2])};
    entry.link_pattern = checked_index(link_pattern[number], pattern_count);
  }

 private:
  static void read_words(const RaggedView<>& rows, size_t row, size_t known, PhraseWords& words) {
    const View<int32_t> stored = checked_row(rows, row);
    if (stored.size > kLongestStoredPhrase) damaged(rows.offsets.data);
    for (words.size = 0; words.size < stored.size; ++words.size)
      words.ids[words.size] = checked_index(stored[words.size], known);
  }
};

}  // namespace smt
