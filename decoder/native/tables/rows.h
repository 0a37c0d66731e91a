// A source phrase and an entry of the phrase table, as a layout hands them to its reader.
#pragma once

#include <vector>

#include "common/views.h"

namespace smt {

constexpr size_t kLongestStoredPhrase = 255;  // A word link has a byte for each position.
// Reading is quickest at a row whose number is a multiple of this, and at the row after the last.
constexpr size_t kBlockRows = 16;

struct PhraseWords {
  size_t size = 0;
  int32_t ids[kLongestStoredPhrase];

  View<int32_t> view() const { return {ids, size}; }
};

struct EntryRange {
  int64_t begin = 0, end = 0;
};

struct SourcePhrase {
  PhraseWords words;
  EntryRange entries;
};

// How often an entry's phrases were extracted. A count is 0 where it is not known.
struct EntryCounts {
  float target, source, pair;
};

// Phrase scores and reordering scores are natural logarithms.
struct Entry {
  PhraseWords target;
  std::vector<float> scores;
  const float* reordering;  // These lie in the table, and have yet to pass checked_score().
  EntryCounts counts;
  size_t link_pattern;
};

// Python's `TablePart`.
struct PartView {
  RaggedView<> sources, targets;
  View<int64_t> entries_per_source;
  View<float> scores, reordering, target_counts, source_counts, pair_counts;
  RaggedView<uint8_t> link_patterns;
  View<int32_t> link_pattern;
};

}  // namespace smt
