// The unweighted standard features of a finished derivation. Search itself carries only a total.
#pragma once

#include "lm_scorer.h"

namespace smt {

// Adds to values[0 .. columns.count).
inline void add_feature_values(const System& system, const std::vector<const Option*>& derivation,
                               double* values) {
  const PhraseTable& table = system.table;
  const Columns& columns = system.columns;
  auto add_reordering = [&](const Option* option, int column) {
    if (option && option->entry != Translation::kCopied && column >= 0)
      values[columns.reordering + column] +=
          table.reordering[option->entry * table.reordering_count + column];
  };
  const ReorderingModel& model = system.reordering;
  BlockStacks blocks;
  Position position;
  const Option* previous = nullptr;
  for (const Option* option : derivation) {
    if (option->entry == Translation::kCopied)
      values[columns.unknown_word] += kUnknownWordScore;
    else
      for (size_t score = 0; score < table.score_count; ++score)
        values[score] += table.scores[option->entry * table.score_count + score];
    add_reordering(option, model.backward_column[model.backward(position, option->span, blocks)]);
    add_reordering(previous, model.forward_column[model.forward(position, option->span)]);
    values[columns.distortion] -= std::abs(option->span.start - position.last.stop);
    values[columns.word_penalty] -= option->length;
    values[columns.phrase_penalty] += 1;
    position = model.after(position, option->span, blocks);
    previous = option;
  }
  for (size_t lm = 0; lm < system.lms.size(); ++lm) {
    uint32_t state = system.lms[lm].start_state;
    for (const Option* option : derivation)
      values[columns.lms + lm] +=
          kLn10 * score_in_context(system.lms[lm], lm, state, *option, option == derivation.back());
  }
}

}  // namespace smt
