// The unweighted standard features of steps and derivations.
//
// The search carries only a weighted total. Afterwards, add_feature_values() works out the separate
// values of each derivation on an n-best list. Both functions here add to a row of `values`, which
// has System::columns.count elements.
#pragma once

#include "scoring/lm_scorer.h"

namespace smt {

// Adds every value but those of the LMs and the hints, for a step that takes `option` after the
// option `previous`. `previous` is null for the first step.
template <class Value>
void add_step_values(const System& system, const Option* previous, const Option& option,
                     Orientation backward, Orientation forward, Value* values) {
  const PhraseTable& table = system.table;
  const Columns& columns = system.columns;
  auto add_reordering = [&](const Option* scored, int column, Orientation orientation) {
    if (scored && column >= 0)
      values[columns.reordering + column] += scored->reordering_score(columns, column, orientation);
  };
  if (option.unknown) values[columns.unknown_word] += kUnknownWordScore;
  for (size_t score = 0; option.improvised && score < table.score_count; ++score)
    values[score] += option.improvised_score();
  if (option.in_table()) {
    for (size_t score = 0; score < table.score_count; ++score)
      values[score] += option.table_scores[score];
    const float* stored = option.table_scores + table.score_count + table.reordering_count;
    for (size_t column = columns.stored; column < columns.hints; ++column)
      values[column] += *stored++;
  }
  add_reordering(&option, system.reordering.backward_column[backward], backward);
  add_reordering(previous, system.reordering.forward_column[forward], forward);
  values[columns.distortion] -= std::abs(option.span.start - (previous ? previous->span.stop : 0));
  values[columns.word_penalty] -= option.length;
  values[columns.phrase_penalty] += 1;
}

inline void add_feature_values(const System& system, const SentenceOptions& options,
                               const std::vector<const Option*>& derivation, double* values) {
  const ReorderingModel& model = system.reordering;
  BlockStacks blocks;
  Position position;
  const Option* previous = nullptr;
  for (const Option* option : derivation) {
    add_step_values(system, previous, *option, model.backward(position, option->span, blocks),
                    model.forward(position, option->span), values);
    position = model.after(position, option->span, blocks);
    previous = option;
  }
  if (const HintScorer* hints = options.hint_scorer()) {
    uint32_t state = HintedNgrams::kRoot;
    for (const Option* option : derivation) hints->add_values(state, option->id, *option, values);
  }
  for (size_t lm = 0; lm < system.lms.size(); ++lm) {
    uint32_t state = system.lms[lm].start_state;
    for (const Option* option : derivation)
      values[system.columns.lms + lm] +=
          kLn10 * score_in_context(system.lms[lm], lm, state, *option, option == derivation.back());
  }
}

}  // namespace smt
