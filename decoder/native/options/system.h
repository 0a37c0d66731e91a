// The standard features with their weights, and the settings of the search.
//
// An Engine builds one System, which all threads then read. `Columns` says where each standard
// score sits in `weights` and in a row of feature values.
#pragma once

#include <limits>

#include "lm/ngram_model.h"
#include "tables/phrase_table.h"
#include "tables/reordering.h"

namespace smt {

constexpr float kImpossible = -std::numeric_limits<float>::infinity();
constexpr float kLn10 = 2.302585093f;
constexpr float kUnknownWordScore = -100;
// An improvised pair has this in every phrase score, once for each target word. The rarest pairs of
// a table score about the same.
constexpr float kImprovisedScore = -6;
// A hinted pair that the table lacks has these reordering scores, as a typical pair of a table
// does.
constexpr ByOrientation kHintedReordering{-0.5f, -1.8f, -1.6f, -1.6f};
constexpr int32_t kLongestSourcePhrase = 20;

// Where each standard feature sits in a feature vector. Phrase scores come first.
struct Columns {
  size_t reordering, distortion, word_penalty, phrase_penalty, unknown_word, lms, stored, hints,
      count;

  Columns(const PhraseTable& table, size_t lm_count, size_t stored_count, size_t hint_count)
      : reordering(table.score_count),
        distortion(reordering + table.reordering_count),
        word_penalty(distortion + 1),
        phrase_penalty(distortion + 2),
        unknown_word(distortion + 3),
        lms(distortion + 4),
        stored(lms + lm_count),
        hints(stored + stored_count),
        count(hints + hint_count) {}
};

// A plugin's scores. Without codes, there is a row for each entry of the table.
struct StoredScores {
  View<float> rows;
  size_t width;
  PackedColumn codes;  // By entry: its row.
};

struct SearchSettings {
  size_t beam;       // Hypotheses kept per stack; 0 turns pruning off.
  size_t proposals;  // Candidates shown to stateful plugins, as a multiple of the beam.
  int32_t distortion_limit;
  size_t table_limit;  // 0 keeps all.
  float score_scale;   // The summed size of the weights: the unit of all pruning margins.
};

struct System {
  PhraseTable table;
  ReorderingModel reordering;
  std::vector<NgramModel> lms;
  std::vector<StoredScores> stored;
  Columns columns;
  std::vector<float> weights;
  SearchSettings settings;
  // For each target word, whether only a forced term may bring it in. Empty if no word is reserved.
  std::vector<bool> reserved{};

  float lm_weight(size_t lm) const { return weights[columns.lms + lm] * kLn10; }
  float hint_weight(size_t score) const { return weights[columns.hints + score]; }
  float distortion_weight() const { return weights[columns.distortion]; }
  float penalties(size_t length) const {
    return weights[columns.phrase_penalty] - weights[columns.word_penalty] * length;
  }

  // Calls visit(column, score) for each score that a plugin has stored for the entry.
  template <class Visit>
  void for_each_stored_score(int64_t entry, Visit visit) const {
    size_t column = columns.stored;
    for (const auto& [rows, width, codes] : stored) {
      const size_t row = codes.bytes ? codes[entry] : entry;
      for (size_t at = 0; at < width; ++at) visit(column++, checked_score(rows[row * width + at]));
    }
  }
};

}  // namespace smt
