// The n-gram automaton as format version 1 stores it: one hash table holds all the transitions.
//
// Search reads it through NgramModel, and laying_out.h turns it into version 2. The ARPA compiler
// makes the same records, but lists its transitions without hashing them.
#pragma once

#include <utility>

#include "common/hashing.h"
#include "common/prefetch.h"
#include "tables/damage.h"

namespace smt {

constexpr uint32_t kEmptyContext = 0;

struct NgramState {
  uint64_t successors;  // A one-hash Bloom filter of the words that follow this context.
  float backoff;
  uint32_t shorter;  // The state of the next shorter suffix, which has a lower number.
};

struct NgramTransition {
  uint32_t state;  // In the hash table, the empty context marks a free slot.
  uint32_t word;
  float log_probability;
  uint32_t next;
};

struct HashedNgrams {
  View<NgramState> states;
  View<NgramTransition> unigrams, transitions;

  float advance(uint32_t& state, uint32_t word) const {
    const uint64_t bit = successor_bit(word);
    float backoff = 0;
    for (uint32_t context = state; context != kEmptyContext;) {
      const NgramState& record = states[context];
      if (record.successors & bit) {
        if (const NgramTransition* found = find(context, word))
          return backoff + follow(*found, state);
      }
      backoff += checked_score(record.backoff);
      context = checked_index(record.shorter, context);
    }
    return backoff + follow(unigrams[word], state);
  }

  void prefetch(uint32_t state, uint32_t word) const {
    for (const uint64_t bit = successor_bit(word); state != kEmptyContext;
         state = checked_index(states[state].shorter, state))
      if (states[state].successors & bit) load_early(&transitions[home_slot(state, word)]);
  }

 private:
  static uint64_t successor_bit(uint32_t word) { return uint64_t{1} << (word * 0x9e3779b1u >> 26); }

  size_t home_slot(uint32_t state, uint32_t word) const {
    return slot_of(scramble(pack(state, word)), transitions.size);
  }

  float follow(const NgramTransition& transition, uint32_t& state) const {
    state = checked_index(transition.next, states.size);
    return checked_score(transition.log_probability);
  }

  // A whole table has a free slot, so a search that comes to the end twice has met damage.
  const NgramTransition* find(uint32_t state, uint32_t word) const {
    bool has_wrapped = false;
    for (size_t at = home_slot(state, word);;) {
      const NgramTransition& slot = transitions[at];
      if (slot.state == state && slot.word == word) return &slot;
      if (slot.state == kEmptyContext) return nullptr;
      if (++at < transitions.size) continue;
      if (std::exchange(has_wrapped, true)) damaged(transitions.data);
      at = 0;
    }
  }
};

}  // namespace smt
