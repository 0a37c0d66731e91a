// Placing states and transitions as compact_ngrams.h reads them.
//
// A writer calls StateRuns::add() for one state after another. lay_out() does this for a whole
// model that is given as records of version 1. decoder/model/ngram_layouts.py then packs the runs.
#pragma once

#include <numeric>
#include <vector>

#include "lm/compact_ngrams.h"

namespace smt {

struct Successor {
  uint32_t word, next;
  float log_probability;
};

// Consecutive states with their slots.
struct StateRuns {
  std::vector<uint32_t> slot_counts, distances;
  std::vector<float> backoffs;
  std::vector<uint32_t> next_states;
  std::vector<float> log_probabilities;

  void add(uint32_t distance, float backoff, View<Successor> successors) {
    const size_t begin = next_states.size(), slots = slots_for(successors.size);
    slot_counts.push_back(slots);
    distances.push_back(distance);
    backoffs.push_back(backoff);
    next_states.resize(begin + slots, kFreeSlot);
    log_probabilities.resize(begin + slots);
    for (const auto& [word, next, log_probability] : successors) {
      size_t slot = home_group(word, slots);
      while (next_states[begin + slot] != kFreeSlot) slot = slot + 1 < slots ? slot + 1 : 0;
      next_states[begin + slot] = next;
      log_probabilities[begin + slot] = log_probability;
    }
  }
};

struct LaidOutNgrams {
  std::vector<Unigram> unigrams;
  StateRuns runs;  // From state 1 on.
  bool has_dead_ends = false;
};

// Gives each word its range of states, and returns the new number of each old state. A word that
// ends no context gets a dead end, since a transition must lead into its word's range.
inline std::vector<uint32_t> renumber_states(const HashedNgrams& old,
                                             std::vector<Unigram>& unigrams) {
  std::vector<uint32_t> last_word(old.states.size), numbers(old.states.size, kEmptyContext);
  for (const auto& listed : {old.unigrams, old.transitions})
    for (const NgramTransition& transition : listed) last_word[transition.next] = transition.word;
  std::vector<uint32_t> counts;
  for (const NgramTransition& unigram : old.unigrams)
    counts.push_back(unigram.next == kEmptyContext);
  for (size_t state = 1; state < numbers.size(); ++state)
    numbers[state] = counts[last_word[state]]++;
  for (uint32_t word = 0, first = 1; word < counts.size(); first += counts[word++])
    unigrams.push_back({first, counts[word], old.unigrams[word].log_probability,
                        old.unigrams[word].next == kEmptyContext ? kEmptyContext : first});
  for (size_t state = 1; state < numbers.size(); ++state)
    numbers[state] += unigrams[last_word[state]].first_state;
  return numbers;
}

// The caller has checked that all the states and words of `old` exist.
inline LaidOutNgrams lay_out(const HashedNgrams& old, uint32_t sentence_end) {
  LaidOutNgrams model;
  const std::vector<uint32_t> numbers = renumber_states(old, model.unigrams);
  const size_t count = model.unigrams.back().first_state + model.unigrams.back().state_count;
  std::vector<uint32_t> old_numbers(count, kEmptyContext);
  for (size_t state = 0; state < numbers.size(); ++state) old_numbers[numbers[state]] = state;

  std::vector<size_t> firsts(count + 2);
  for (const NgramTransition& transition : old.transitions)
    if (transition.state != kEmptyContext) ++firsts[numbers[transition.state] + 2];
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<Successor> successors(firsts.back());
  for (const auto& [state, word, log_probability, next] : old.transitions) {
    if (state == kEmptyContext) continue;
    const bool is_dead_end = next == kEmptyContext;
    model.has_dead_ends |= is_dead_end && word != sentence_end;
    successors[firsts[numbers[state] + 1]++] = {
        word, is_dead_end ? model.unigrams[word].first_state : numbers[next], log_probability};
  }

  for (uint32_t state = 1; state < count; ++state) {
    const NgramState& record = old.states[old_numbers[state]];
    const uint32_t shorter = numbers[record.shorter];
    if (shorter >= state) damaged(old.states.data);
    model.runs.add(shorter == kEmptyContext ? 0 : state - shorter, record.backoff,
                   {successors.data() + firsts[state], firsts[state + 1] - firsts[state]});
  }
  return model;
}

}  // namespace smt
