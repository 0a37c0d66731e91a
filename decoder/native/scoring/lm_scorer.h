// Scores an option's words in context, under all the n-gram LMs at once.
//
// A search has one LmScorer, and each thread has a CachedLm for each LM. The root hypothesis gets
// its state from start(), and extend() scores an option and moves the state on.
#pragma once

#include "options/options.h"

namespace smt {

// Remembers the latest look-ups in one LM. The search repeats most look-ups, and this table is
// small enough to stay in the CPU's cache.
class CachedLm {
 public:
  explicit CachedLm(const NgramModel& model)
      : sentence_end(model.sentence_end), model_(model), recent_(kSlots, {UINT32_MAX, 0, 0, 0}) {}

  const uint32_t sentence_end;

  void prefetch(uint32_t state, uint32_t word) const {
    const NgramTransition& slot = recent_[slot_of(scramble(pack(state, word)), kSlots)];
    if (slot.state != state || slot.word != word) model_.prefetch(state, word);
  }

  float advance(uint32_t& state, uint32_t word) {
    NgramTransition& slot = recent_[slot_of(scramble(pack(state, word)), kSlots)];
    if (slot.state != state || slot.word != word) {
      slot = {state, word, 0, state};
      slot.log_probability = model_.advance(slot.next, word);
    }
    state = slot.next;
    return slot.log_probability;
  }

 private:
  static constexpr size_t kSlots = 1 << 13;

  const NgramModel& model_;
  std::vector<NgramTransition> recent_;
};

// Returns the log10 probability of an option under LM number `lm`. Once the state equals the state
// that the phrase has in isolation, the context no longer matters, and the remaining words keep the
// scores that they have in isolation.
template <class Lm>
float score_in_context(Lm& model, size_t lm, uint32_t& state, const Option& option, bool is_final) {
  const LmWord* words = option.lm_words + lm * option.length;
  float score = 0;
  for (uint32_t at = 0; at < option.length; ++at) {
    score += model.advance(state, words[at].id);
    if (state == words[at].state) {
      score += words[at].rest;
      state = words[option.length - 1].state;
      break;
    }
  }
  return is_final ? score + model.advance(state, model.sentence_end) : score;
}

// With a single LM, a state is that LM's state. With several, it is the index of a tuple of states.
class LmScorer {
 public:
  explicit LmScorer(const System& system) : system_(system), count_(system.lms.size()) {
    if (count_ == 1) only_weight_ = system.lm_weight(0);
  }

  uint32_t start() {
    if (count_ == 1) return system_.lms[0].start_state;
    for (const NgramModel& lm : system_.lms) tuples_.push_back(lm.start_state);
    return intern_last();
  }

  uint32_t state_of(size_t lm, uint32_t state) const {
    return count_ == 1 ? state : tuples_[state + lm];
  }

  // prefetch() and glance() speed up the usual case of a single LM. prefetch() starts loading what
  // is needed to score the option's word at position `at`.
  void prefetch(const std::vector<CachedLm>& lms, uint32_t state, const Option& option,
                uint32_t at) const {
    if (count_ == 1 && at < option.length) lms[0].prefetch(state, option.lm_words[at].id);
  }

  // Moves `state` past the first word only. Returns the weighted score with that word in context
  // and the others out of it, or infinity where there is no such estimate.
  float glance(std::vector<CachedLm>& lms, uint32_t& state, const Option& option) const {
    if (count_ != 1 || option.length == 0) return -kImpossible;
    return only_weight_ * (lms[0].advance(state, option.lm_words[0].id) + option.lm_words[0].rest);
  }

  // Returns the weighted score, and moves `state` past the option.
  float extend(std::vector<CachedLm>& lms, uint32_t& state, const Option& option, bool is_final) {
    if (count_ == 1) return only_weight_ * score_in_context(lms[0], 0, state, option, is_final);
    float score = 0;
    for (size_t lm = 0; lm < count_; ++lm) {
      uint32_t lm_state = tuples_[state + lm];
      score += system_.lm_weight(lm) * score_in_context(lms[lm], lm, lm_state, option, is_final);
      tuples_.push_back(lm_state);
    }
    state = intern_last();
    return score;
  }

 private:
  uint32_t intern_last() {
    const uint32_t first = tuples_.size() - count_;
    uint64_t hash = 0;
    for (size_t lm = 0; lm < count_; ++lm) hash = hash_more(hash, tuples_[first + lm]);
    const uint32_t id = tuple_ids_.insert(hash, first);
    if (id != first) tuples_.resize(first);
    return id;
  }

  const System& system_;
  size_t count_;
  float only_weight_ = 0;
  std::vector<uint32_t> tuples_;
  IndexMap tuple_ids_;
};

}  // namespace smt
