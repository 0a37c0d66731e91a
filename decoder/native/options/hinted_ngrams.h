// The n-grams of one sentence's hints, as an automaton.
//
// Start in kRoot, and call advance() for each word. It returns the longest n-gram of the passages
// that ends in the word, which holds the word's scores. In each channel,
//
//   q(w | h) = (c(h w) + q(w | h without its first word)) / (c(h) + 1)
//
// and an n-gram's gain is taken against the first LM, given the same history.
#pragma once

#include "options/hints.h"
#include "options/system.h"

namespace smt {

class HintedNgrams {
 public:
  static constexpr size_t kOrder = 4;
  static constexpr uint32_t kRoot = 0;
  static constexpr uint32_t kUnhinted = IndexMap::kAbsent;  // A word that the hints do not have.

  struct Ngram {
    uint32_t history, word;
    uint32_t suffix;  // The n-gram without its first word.
    uint32_t state;   // The longest suffix that some word follows.
    uint32_t lm_state = kEmptyContext;
    ByChannel count{}, followers{}, probability{}, gain{};
    float score = 0;  // Weighted.
  };

  // `lm_ids` holds the first LM's id of each word of the hints. It is empty if there is no LM.
  HintedNgrams(const System& system, const Hints& hints, View<uint32_t> lm_ids)
      : ngrams_(1), unigrams_(hints.words.size(), kRoot), longer_(kOrder * hints.passages.size()) {
    ngrams_.reserve(1 + kOrder * hints.passages.size());
    count(hints);
    for (uint32_t id = 1; id < ngrams_.size(); ++id) estimate(system, id, lm_ids);
  }

  const Ngram& advance(uint32_t& state, uint32_t word) const {
    uint32_t found = word == kUnhinted ? kRoot : unigrams_[word];
    for (; found != kRoot && state != kRoot; state = ngrams_[state].suffix) {
      if (const uint32_t id = longer_.find(pack(state, word)); id != IndexMap::kAbsent) {
        found = id;
        break;
      }
    }
    state = ngrams_[found].state;
    return ngrams_[found];
  }

 private:
  // Added to the count of all words, so that a few weak passages make no word very likely.
  static constexpr float kUnseenWords = 20;

  void count(const Hints& hints) {
    std::array<uint32_t, kOrder + 1> before{}, here{};  // The n-grams that end at a word, by order.
    for (size_t at = 0; at < hints.passages.size(); ++at, before = here) {
      ByChannel weight = hints.passage_weights[at];
      for (size_t order = 1; order <= std::min(kOrder, at + 1); ++order) {
        for (size_t channel = 0; channel < kChannels; ++channel)
          weight[channel] =
              std::min(weight[channel], hints.passage_weights[at + 1 - order][channel]);
        if (!(*std::max_element(weight.begin(), weight.end()) > 0)) break;
        here[order] = find_or_add(before[order - 1], hints.passages[at], here[order - 1]);
        for (size_t channel = 0; channel < kChannels; ++channel) {
          ngrams_[here[order]].count[channel] += weight[channel];
          ngrams_[before[order - 1]].followers[channel] += weight[channel];
        }
      }
    }
  }

  uint32_t find_or_add(uint32_t history, uint32_t word, uint32_t suffix) {
    if (history == kRoot && unigrams_[word] == kRoot) unigrams_[word] = ngrams_.size();
    const uint32_t id =
        history == kRoot ? unigrams_[word] : longer_.insert(pack(history, word), ngrams_.size());
    if (id == ngrams_.size()) ngrams_.push_back({history, word, suffix, kRoot});
    return id;
  }

  // An n-gram's history and suffix come before it, so they already have their estimates.
  void estimate(const System& system, uint32_t id, View<uint32_t> lm_ids) {
    Ngram& ngram = ngrams_[id];
    const Ngram &history = ngrams_[ngram.history], &suffix = ngrams_[ngram.suffix];
    ngram.state = ngram.followers != ByChannel{} ? id : suffix.state;
    ngram.lm_state = history.lm_state;
    const float log_p =
        lm_ids.size ? kLn10 * system.lms[0].advance(ngram.lm_state, lm_ids[ngram.word]) : 0;
    for (size_t channel = 0; channel < kChannels; ++channel) {
      const float count = ngram.count[channel], shorter = suffix.probability[channel];
      const float total = history.followers[channel] + (ngram.history == kRoot ? kUnseenWords : 1);
      const float q = count > 0 ? (count + shorter) / total : shorter;
      ngram.probability[channel] = q;
      ngram.gain[channel] = std::max(gain(count, q, log_p), suffix.gain[channel]);
      ngram.score += system.hint_weight(hint_column(channel, kNgramGain)) * ngram.gain[channel] +
                     system.hint_weight(hint_column(channel, kNgramAgreement)) * q;
    }
  }

  std::vector<Ngram> ngrams_;
  std::vector<uint32_t> unigrams_;  // By word.
  IndexMap longer_;                 // By history and word.
};

}  // namespace smt
