// The n-gram automaton as format version 2 stores it. Search reads it through NgramModel.
//
// The states are numbered by the last word of their context, so the states that end in one word
// are a range. A transition on a word leads into that word's range, and therefore stores no word:
// it is only the number of the next state, and a probability.
//
// Each state has a run of slots for its transitions. Up to eight transitions are simply listed.
// More are hashed into groups of eight slots, so a look-up usually compares just one group.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>

#include "common/packed.h"
#include "lm/hashed_ngrams.h"

namespace smt {

constexpr uint32_t kGroupSlots = 8;
constexpr uint32_t kFreeSlot = kEmptyContext;  // No transition leads to the empty context.

// A hashed run is about two thirds full.
inline size_t slots_for(size_t transitions) {
  return transitions <= kGroupSlots ? transitions : (transitions * 3 / 16 + 1) * kGroupSlots;
}

// The first slot of the group at which the probing for a word starts, within its state's run.
inline size_t home_group(uint32_t word, size_t slots) {
  return (uint64_t{word * 0x9e3779b1u} * (slots / kGroupSlots) >> 32) * kGroupSlots;
}

struct Unigram {
  uint32_t first_state, state_count;  // The states whose context ends in this word.
  float log_probability;
  uint32_t next;
};

struct CompactNgrams {
  View<Unigram> unigrams;
  // By state, with one more row for the end of the last run. `distance` counts back to the state of
  // the next shorter suffix, and is 0 if that suffix is empty.
  PackedColumn first_slot, distance, backoff;
  View<uint32_t> next_states;  // By slot. A group of free slots follows the last run.
  // In an exact model, `backoff` holds the bits of floats. Otherwise it indexes `levels`.
  bool is_exact = true;
  View<float> exact_probabilities;
  View<uint8_t> probability_levels;
  View<float> levels;
  // Whether some states have no transition and no back-off weight, as in a pruned model.
  bool has_dead_ends = false;

  size_t state_count() const { return first_slot.size - 1; }

  IndexRange slots_of(uint32_t state) const {
    const size_t begin = first_slot[state], end = first_slot[state + 1];
    if (begin > end || end + kGroupSlots > next_states.size) damaged(first_slot.bytes);
    return {begin, end};
  }

  uint32_t shorter(uint32_t state) const {
    const uint32_t back = distance[state];
    if (back > state) damaged(distance.bytes);
    return back ? state - back : kEmptyContext;
  }

  float backoff_of(uint32_t state) const {
    const uint32_t stored = backoff[state];
    if (!is_exact) return checked_score(levels[stored]);
    float value;
    std::memcpy(&value, &stored, sizeof value);
    if (!(std::abs(value) <= kLargestScore)) damaged(backoff.bytes);
    return value;
  }

  float probability_at(size_t slot) const {
    return checked_score(is_exact ? exact_probabilities[slot] : levels[probability_levels[slot]]);
  }

  // Tries the suffixes of the context from `state` down to `last`, which is left out. Adds the
  // scores to `score`, and returns whether the word was found. If not, `state` ends as `last`.
  bool advance_above(uint32_t last, uint32_t& state, uint32_t word, float& score) const {
    for (; state != last && state != kEmptyContext; state = shorter(state)) {
      if (follow(slots_of(state), word, state, score)) return true;
      score += backoff_of(state);
    }
    return false;
  }

  float advance(uint32_t& state, uint32_t word) const {
    float score = 0;
    if (advance_above(kEmptyContext, state, word, score)) return score;
    return score + advance_as_unigram(state, word);
  }

  float advance_as_unigram(uint32_t& state, uint32_t word) const {
    state = arrive(unigrams[word].next);
    return checked_score(unigrams[word].log_probability);
  }

  // Takes the transition on `word`, if this run of slots has it.
  bool follow(IndexRange run, uint32_t word, uint32_t& state, float& score) const {
    const size_t slot = find(run, word);
    if (slot == kNoSlot) return false;
    state = arrive(next_states[slot]);
    score += probability_at(slot);
    return true;
  }

  void prefetch_probability(size_t slot) const {
    is_exact ? load_early(&exact_probabilities[slot]) : load_early(&probability_levels[slot]);
  }

  void prefetch(IndexRange run, uint32_t word) const {
    const size_t slot = run.begin + home_group(word, run.end - run.begin);
    load_early(&next_states[slot]);
    load_early(&next_states[slot + kGroupSlots - 1]);
    prefetch_probability(slot);
  }

  void prefetch(uint32_t state, uint32_t word) const {
    for (; state != kEmptyContext; state = shorter(state)) prefetch(slots_of(state), word);
  }

  // A bit for each slot of the group that leads into the word's range of states.
  static unsigned matches(const uint32_t* group, const Unigram& word) {
#ifdef __SSE2__
    // SSE2 compares only signed integers, so both sides are shifted by 2^31.
    const __m128i first = _mm_set1_epi32(word.first_state ^ 0x80000000u);
    const __m128i count = _mm_set1_epi32(word.state_count ^ 0x80000000u);
    auto half = [&](const uint32_t* slots) {
      const __m128i states = _mm_loadu_si128(reinterpret_cast<const __m128i*>(slots));
      return _mm_cmplt_epi32(_mm_sub_epi32(states, first), count);
    };
    const __m128i narrow = _mm_packs_epi32(half(group), half(group + 4));
    return _mm_movemask_epi8(_mm_packs_epi16(narrow, _mm_setzero_si128()));
#else
    unsigned bits = 0;
    for (uint32_t slot = 0; slot < kGroupSlots; ++slot)
      bits |= (group[slot] - word.first_state < word.state_count) << slot;
    return bits;
#endif
  }

  // A dead end scores like its shorter suffix, and hypotheses recombine better in the suffix.
  uint32_t arrive(const uint32_t& next) const {
    uint32_t state = checked_index(next, state_count());
    while (has_dead_ends && state != kEmptyContext && first_slot[state] == first_slot[state + 1] &&
           backoff_of(state) == 0)
      state = shorter(state);
    return state;
  }

 private:
  static constexpr size_t kNoSlot = SIZE_MAX;

  size_t find(IndexRange run, uint32_t word) const {
    const size_t slots = run.end - run.begin, home = run.begin + home_group(word, slots);
    const unsigned inside = (1u << std::min<size_t>(slots, kGroupSlots)) - 1;
    for (size_t group = home;;) {
      if (const unsigned found = matches(&next_states[group], unigrams[word]) & inside)
        return group + __builtin_ctz(found);
      // A group fills from its start, and overflows into the next group.
      if ((slots <= kGroupSlots) | (next_states[group + kGroupSlots - 1] == kFreeSlot))
        return kNoSlot;
      group = group + 2 * kGroupSlots <= run.end ? group + kGroupSlots : run.begin;
      if (group == home) damaged(next_states.data);
    }
  }
};

}  // namespace smt
