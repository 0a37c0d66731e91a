// Formats a compiled table as the lines of Moses' phrase and reordering tables.
//
// Call `format_table` on the parts of a verified table, and append each result to the two
// files. A large table is then never in memory as text.
#pragma once

#include "common/text_fields.h"
#include "tables/rows.h"
#include "tables/vocabulary.h"

namespace smt {

struct TableLines {
  std::string phrases, reordering;
};

inline void append_phrase(std::string& text, const Vocabulary& words, View<int32_t> phrase) {
  for (int32_t word : phrase) (text += words[word]) += ' ';
  text += "|||";
}

// Scores are floored at -100 when a table is compiled, so that score stands for probability 0.
inline void append_probability(std::string& text, float score) {
  append_number(text += ' ', score <= -100 ? 0 : std::exp(score));
}

// Appends what follows the two phrases on a line of the phrase table: scores, links and counts.
inline void append_phrase_fields(std::string& text, const PartView& part, size_t entry) {
  const size_t scores = part.scores.size / part.targets.size();
  for (size_t column = 0; column < scores; ++column)
    append_probability(text, part.scores[entry * scores + column]);
  text += " |||";
  const View<uint8_t> positions = part.link_patterns[part.link_pattern[entry]];
  for (size_t next = 0; next < positions.size; next += 2)
    text += ' ' + std::to_string(positions[next]) + '-' + std::to_string(positions[next + 1]);
  text += " |||";
  for (const auto& counts : {part.target_counts, part.source_counts, part.pair_counts}) {
    if (!(counts[entry] > 0)) break;
    append_number(text += ' ', counts[entry]);
  }
  text += " ||| |||\n";
}

inline TableLines format_table(const PartView& part, const Vocabulary& source_words,
                               const Vocabulary& target_words) {
  TableLines lines;
  std::string pair;
  for (size_t phrase = 0, entry = 0; phrase < part.sources.size(); ++phrase) {
    for (const size_t end = entry + part.entries_per_source[phrase]; entry < end; ++entry) {
      pair.clear();
      append_phrase(pair, source_words, part.sources[phrase]);
      append_phrase(pair += ' ', target_words, part.targets[entry]);
      append_phrase_fields(lines.phrases += pair, part, entry);
      const size_t columns = part.reordering.size / part.targets.size();
      if (columns == 0) continue;
      lines.reordering += pair;
      for (size_t column = 0; column < columns; ++column)
        append_probability(lines.reordering, part.reordering[entry * columns + column]);
      lines.reordering += '\n';
    }
  }
  return lines;
}

}  // namespace smt
