// A back-off n-gram model as an automaton over memory-mapped arrays.
//
// To score a sentence, start in `start_state`, and call advance(state, word_id(word)) for each word
// and then for `sentence_end`. Each call returns a log10 probability and moves the state on.
//
// A state stands for the longest suffix of the history that the model can tell from a shorter
// suffix. It is a single integer whatever the order, so hypotheses stay small and recombine early.
//
// Every stored state number is checked as it is read, so the states that callers hold are valid.
#pragma once

#include <string_view>

#include "lm/compact_ngrams.h"
#include "lm/hashed_ngrams.h"
#include "tables/vocabulary.h"

namespace smt {

struct NgramModel {
  Vocabulary vocabulary;
  // Only one of the two layouts is filled, depending on the format version.
  CompactNgrams compact;
  HashedNgrams hashed;
  uint32_t unknown = 0, sentence_end = 0, start_state = kEmptyContext;

  bool is_hashed() const { return hashed.states.size > 0; }

  void find_reserved_words() {
    unknown = reserved_id("<unk>");
    sentence_end = reserved_id("</s>");
    advance(start_state, reserved_id("<s>"));
  }

  // The id of a word of running text. There "<s>" is an ordinary word, which models store escaped.
  uint32_t word_id(std::string_view word) const {
    if (word == "<s>") word = "&lt;s&gt;";
    if (word == "</s>") word = "&lt;/s&gt;";
    if (word == "<unk>") word = "&lt;unk&gt;";
    const int32_t id = vocabulary.find(word);
    return id == Vocabulary::kMissing ? unknown : id;
  }

  float advance(uint32_t& state, uint32_t word) const {
    return is_hashed() ? hashed.advance(state, word) : compact.advance(state, word);
  }

  // Starts loading what advance() will read.
  void prefetch(uint32_t state, uint32_t word) const {
    is_hashed() ? hashed.prefetch(state, word) : compact.prefetch(state, word);
  }

  // Starts loading what prefetch() will read.
  void prefetch_state(uint32_t state) const {
    is_hashed() ? load_early(&hashed.states[state]) : load_early(compact.first_slot.address(state));
  }

 private:
  uint32_t reserved_id(std::string_view word) const {
    const int32_t id = vocabulary.find(word);
    if (id == Vocabulary::kMissing) damaged(vocabulary.spellings.values.data);
    return id;
  }
};

}  // namespace smt
