// The quick way to score visits with the LM, for a model with one LM of format version 2.
//
// Many options follow each node, so the suffixes of a node's context are unpacked once. An option's
// first word is then looked up in all the suffixes at once. Call add() after each stack, and
// score() for each batch of visits.
#pragma once

#include "options/options.h"
#include "stack/lattice.h"
#include "stack/visits.h"

namespace smt {

class NodeContexts {
 public:
  static bool suits(const System& system) {
    return system.lms.size() == 1 && !system.lms[0].is_hashed() &&
           system.lms[0].compact.next_states.size <= UINT32_MAX;
  }

  NodeContexts(const System& system, const SentenceOptions& options, size_t expected_nodes)
      : lm_(system.lms[0].compact),
        options_(options),
        sentence_end_(system.lms[0].sentence_end),
        weight_(system.lm_weight(0)) {
    contexts_.reserve(expected_nodes);
  }

  // Unpacks the contexts of the nodes that are new since the last call. The nodes advance together,
  // a suffix at a time, so that their cache misses overlap.
  void add(const std::vector<Node>& nodes) {
    const size_t first = contexts_.size();
    contexts_.resize(nodes.size());
    for (size_t node = first; node < nodes.size(); ++node) {
      contexts_[node].rest = nodes[node].lm_state;
      load_early(lm_.first_slot.address(nodes[node].lm_state));
    }
    for (uint32_t suffix = 0; suffix < kSuffixes; ++suffix)
      for (size_t node = first; node < nodes.size(); ++node) unpack(contexts_[node], suffix);
  }

  // Adds the LM's score to the visits. Context mostly changes the score of the first word, so a
  // visit is dropped if its rank is below `hopeless` with only that word in context.
  void score(Visits& visits, float hopeless, bool is_final) {
    score_first_words(visits);
    drop_below(hopeless, visits);
    score_later_words(visits);
    if (is_final)
      for (Visit& visit : visits)
        visit.score += weight_ * lm_.advance(visit.lm_state, sentence_end_);
  }

 private:
  static constexpr uint32_t kSuffixes = 4;
  using BySuffix = std::array<uint32_t, kSuffixes>;  // The longest suffix comes first.

  // A context with fewer suffixes is filled up with the empty context, which has no slots.
  struct alignas(64) Context {
    BySuffix first_slots, slot_counts;
    std::array<float, kSuffixes + 1> backoffs;  // The sum for all the longer suffixes.
    // These two have a byte for each suffix, with a bit for each slot of a group: the slots that
    // belong to the suffix, and the last slot if a full group overflows into the next group.
    uint32_t slot_bits, overflow_bits;
    uint32_t rest;  // The next shorter suffix, which is empty unless the LM's order is above 5.

    BySuffix home_groups(uint32_t word) const {
      BySuffix groups;
      for (uint32_t suffix = 0; suffix < kSuffixes; ++suffix)
        groups[suffix] = first_slots[suffix] + home_group(word, slot_counts[suffix]);
      return groups;
    }
  };

  void unpack(Context& context, uint32_t suffix) const {
    const auto [begin, end] = lm_.slots_of(context.rest);
    const uint32_t count = end - begin, shift = kGroupSlots * suffix;
    context.first_slots[suffix] = begin;
    context.slot_counts[suffix] = count;
    context.slot_bits |= ((1u << std::min(count, kGroupSlots)) - 1) << shift;
    context.overflow_bits |= uint32_t{count > kGroupSlots} << (shift + kGroupSlots - 1);
    context.backoffs[suffix + 1] = context.backoffs[suffix] + lm_.backoff_of(context.rest);
    context.rest = lm_.shorter(context.rest);
    load_early(lm_.first_slot.address(context.rest));
  }

  // A word's log10 probability is `known`, plus the probability in `slot` if `has_slot`.
  struct Found {
    float known;
    uint32_t slot;
    bool has_slot;
  };

  // Each loop starts the loads that the next loop needs.
  void score_first_words(Visits& visits) {
    for (const Visit& visit : visits) {
      const uint32_t word = options_[visit.cell.option].first_word.id;
      load_early(&lm_.unigrams[word]);
      for (const uint32_t group : contexts_[visit.cell.parent].home_groups(word))
        load_early(&lm_.next_states[group]);
    }
    found_.clear();
    Found* found = found_.extend(visits.size());
    for (Visit& visit : visits) {
      const Option& option = options_[visit.cell.option];
      *found = option.length == 0
                   ? Found{}
                   : look_up(contexts_[visit.cell.parent], option.first_word.id, visit.lm_state);
      lm_.prefetch_probability(found++->slot);
      load_early(lm_.first_slot.address(visit.lm_state));
    }
    found = found_.begin();
    for (Visit& visit : visits) {
      const auto [known, slot, has_slot] = *found++;
      const float first = known + choose(has_slot, lm_.probability_at(slot), 0.0f);
      visit.score += weight_ * (first + options_[visit.cell.option].first_word.rest);
      visit.rank = visit.score + visit.ahead;
      load_early(options_[visit.cell.option].lm_words);
    }
  }

  // Does what `lm_.advance(state, word)` does. `context` must have been unpacked from `state`.
  Found look_up(const Context& context, uint32_t word, uint32_t& state) const {
    const Unigram& unigram = lm_.unigrams[word];
    const BySuffix groups = context.home_groups(word);
    uint32_t matches = 0, full = 0;
    for (uint32_t suffix = 0; suffix < kSuffixes; ++suffix) {
      const uint32_t* group = &lm_.next_states[groups[suffix]];
      const uint32_t shift = kGroupSlots * suffix;
      matches |= CompactNgrams::matches(group, unigram) << shift;
      full |= uint32_t{group[kGroupSlots - 1] != kFreeSlot} << (shift + kGroupSlots - 1);
    }
    matches &= context.slot_bits;
    const uint32_t before_first_match = (matches - 1) & ~matches;
    if (((full & context.overflow_bits & before_first_match) | context.rest) != 0)
      return {advance_in_turn(context, word, state), 0, false};
    const bool has_slot = matches != 0;
    const uint32_t bit = __builtin_ctzll(matches | uint64_t{1} << 32), suffix = bit / kGroupSlots;
    const uint32_t slot = choose(has_slot, groups[suffix % kSuffixes] + bit % kGroupSlots, 0u);
    const uint32_t* const next[] = {&unigram.next, &lm_.next_states[slot]};
    state = lm_.arrive(*next[has_slot]);
    const float as_unigram = choose(has_slot, 0.0f, checked_score(unigram.log_probability));
    return {context.backoffs[suffix] + as_unigram, slot, has_slot};
  }

  // The slower way, for a word that may lie outside its home groups.
  float advance_in_turn(const Context& context, uint32_t word, uint32_t& state) const {
    for (uint32_t suffix = 0; suffix < kSuffixes; ++suffix) {
      const size_t first = context.first_slots[suffix];
      if (float score = context.backoffs[suffix];
          lm_.follow({first, first + context.slot_counts[suffix]}, word, state, score))
        return score;
    }
    state = context.rest;
    return context.backoffs[kSuffixes] + lm_.advance(state, word);
  }

  // Once a visit has the state that the option has in isolation, the context no longer matters.
  void score_later_words(Visits& visits) {
    unfinished_.clear();
    for (Visit& visit : visits) {
      const Option& option = options_[visit.cell.option];
      const bool is_long = option.length > 1, is_alone = visit.lm_state == option.first_word.state;
      visit.lm_state = choose(is_long & is_alone, option.last_lm_state, visit.lm_state);
      unfinished_.next() = &visit;
      unfinished_.take_next_if(is_long & !is_alone);
    }
    for (const Visit* visit : unfinished_) {
      lm_.prefetch(lm_.slots_of(visit->lm_state), options_[visit->cell.option].lm_words[1].id);
      load_early(lm_.first_slot.address(lm_.shorter(visit->lm_state)));
    }
    for (const Visit* visit : unfinished_)
      lm_.prefetch(lm_.slots_of(lm_.shorter(visit->lm_state)),
                   options_[visit->cell.option].lm_words[1].id);
    for (Visit* visit : unfinished_)
      visit->score += weight_ * gain_from_context(options_[visit->cell.option], visit->lm_state);
  }

  // What the context adds to the scores that the words after the first have in isolation. A word
  // that the longer contexts lack keeps that score, plus their back-off weights.
  float gain_from_context(const Option& option, uint32_t& state) const {
    const LmWord* words = option.lm_words;
    float gain = 0;
    uint32_t at = 1;
    for (; at < option.length && state != words[at - 1].state; ++at) {
      const float isolated = words[at - 1].rest - words[at].rest;
      if (lm_.advance_above(words[at - 1].state, state, words[at].id, gain))
        gain -= isolated;
      else if (state == words[at - 1].state)
        state = words[at].state;
      else
        gain += lm_.advance_as_unigram(state, words[at].id) - isolated;
    }
    if (at < option.length) state = option.last_lm_state;
    return gain;
  }

  const CompactNgrams lm_;
  const SentenceOptions& options_;
  const uint32_t sentence_end_;
  const float weight_;
  std::vector<Context> contexts_;
  Sieve<Found> found_;
  Sieve<Visit*> unfinished_;
};

}  // namespace smt
