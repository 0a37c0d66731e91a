// Scoring the words of a translation that is built from the inside out.
//
// A chart item does not know the words before it. Its first words are therefore scored without
// them, and corrected once the item is joined to another. A TargetText holds what that needs: the
// item's first words, and the state after its last word. Get the text of a phrase from of(), and
// call append() for each join.
//
// The n-gram LMs and the n-grams of the hints are automata. Together they act as one automaton,
// whose symbols and states are tuples. Each of its transitions is worked out once for a sentence.
#pragma once

#include "options/options.h"

namespace smt {

struct TargetText {
  uint32_t opening;  // The first words, as many as a context can affect.
  uint32_t context;  // The state after the last word.
};

class TargetTexts {
 public:
  // `lm_order` is the highest order among the LMs.
  TargetTexts(const System& system, const SentenceOptions& options, size_t lm_order)
      : system_(system),
        hints_(options.hint_scorer()),
        reach_(std::max(lm_order, hints_ ? HintedNgrams::kOrder : 2) - 1),
        symbols_(system.lms.size() + 1),
        contexts_(system.lms.size() + 1),
        tuple_(system.lms.size() + 1),
        openings_{{0, 0}, {0, static_cast<uint32_t>(reach_)}} {
    static_assert(kEmptyContext == 0 && HintedNgrams::kRoot == 0);
    contexts_.number_of(tuple_);
    for (size_t lm = 0; lm < system.lms.size(); ++lm) tuple_[lm] = system.lms[lm].start_state;
    openings_[kNoWords].context_at_start = contexts_.number_of(tuple_);
    for (size_t lm = 0; lm < system.lms.size(); ++lm) tuple_[lm] = system.lms[lm].sentence_end;
    tuple_.back() = HintedNgrams::kUnhinted;
    end_symbol_ = symbols_.number_of(tuple_);
  }

  // The text of a phrase. Option::isolated already holds the score of its words.
  TargetText of(const Option& option) {
    TargetText text{kNoWords, kNoContext};
    for (uint32_t at = 0; at < option.length; ++at) {
      for (size_t lm = 0; lm < system_.lms.size(); ++lm)
        tuple_[lm] = option.lm_words[lm * option.length + at].id;
      tuple_.back() = hints_ ? hints_->word_of(option.id, at) : HintedNgrams::kUnhinted;
      const uint32_t symbol = symbols_.number_of(tuple_);
      if (!is_full(text.opening)) text.opening = lengthened(text.opening, symbol);
      text.context = step(text.context, symbol).context;
    }
    return text;
  }

  TargetText sentence_start() const { return {kAfterStart, openings_[kNoWords].context_at_start}; }
  // What the text's words would gain by starting the sentence.
  float gain_at_start(TargetText text) const { return openings_[text.opening].gain_at_start; }
  float score_of_end(TargetText text) { return step(text.context, end_symbol_).score; }

  // Puts `next` after `text`, and returns the weighted change in the score of its words.
  float append(TargetText& text, TargetText next) {
    const Opening opening = openings_[next.opening];
    for (uint32_t at = 0; at < opening.length && !is_full(text.opening); ++at)
      text.opening = lengthened(text.opening, words_[opening.first_word + at].symbol);
    float change = 0;
    for (uint32_t at = 0; at < opening.length; ++at) {
      const Word& word = words_[opening.first_word + at];
      const Step taken = step(text.context, word.symbol);
      change += taken.score - word.alone.score;
      text.context = taken.context;
      // Once the two states agree, the remaining words keep the scores that they have.
      if (taken.context == word.alone.context || at + 1 == reach_) {
        text.context = next.context;
        break;
      }
    }
    return change;
  }

 private:
  static constexpr uint32_t kNoContext = 0;
  // Two openings. Nothing precedes the start of the sentence, so its opening is full and unread.
  static constexpr uint32_t kNoWords = 0, kAfterStart = 1;

  struct Step {
    uint32_t context;
    float score;
  };
  struct Word {
    uint32_t symbol;
    Step alone;  // Without the words before the opening.
  };
  struct Opening {
    uint32_t first_word, length;
    uint32_t context_at_start = kNoContext;  // The state after these words, if they come first.
    float gain_at_start = 0;
  };

  // Numbers distinct tuples. A tuple has a member for each LM, and then one for the hints.
  class Tuples {
   public:
    explicit Tuples(size_t width) : width_(width) {}

    const uint32_t* operator[](uint32_t number) const { return &members_[number * width_]; }

    uint32_t number_of(const std::vector<uint32_t>& tuple) {
      uint64_t hash = 0;
      for (const uint32_t member : tuple) hash = hash_more(hash, member);
      const uint32_t number = numbers_.insert(hash, count_);
      if (number < count_) return number;
      members_.insert(members_.end(), tuple.begin(), tuple.end());
      return count_++;
    }

   private:
    size_t width_;
    uint32_t count_ = 0;
    std::vector<uint32_t> members_;
    IndexMap numbers_{1024};
  };

  bool is_full(uint32_t opening) const { return openings_[opening].length == reach_; }

  Step step(uint32_t context, uint32_t symbol) {
    const uint32_t number = step_numbers_.insert(pack(context, symbol), steps_.size());
    if (number < steps_.size()) return steps_[number];
    std::copy_n(contexts_[context], tuple_.size(), tuple_.begin());
    const uint32_t* words = symbols_[symbol];
    float score = hints_ ? hints_->score_of_word(tuple_.back(), words[system_.lms.size()]) : 0;
    for (size_t lm = 0; lm < system_.lms.size(); ++lm)
      score += system_.lm_weight(lm) * system_.lms[lm].advance(tuple_[lm], words[lm]);
    return steps_.emplace_back(Step{contexts_.number_of(tuple_), score});
  }

  uint32_t lengthened(uint32_t opening, uint32_t symbol) {
    const uint32_t number = opening_numbers_.insert(pack(opening, symbol), openings_.size());
    if (number < openings_.size()) return number;
    const auto [first_word, length, context_at_start, gain_at_start] = openings_[opening];
    const uint32_t context = length ? words_[first_word + length - 1].alone.context : kNoContext;
    const Step alone = step(context, symbol);
    const Step at_start = context_at_start == context ? alone : step(context_at_start, symbol);
    openings_.push_back({static_cast<uint32_t>(words_.size()), length + 1, at_start.context,
                         gain_at_start + at_start.score - alone.score});
    for (uint32_t at = 0; at < length; ++at) words_.push_back(words_[first_word + at]);
    words_.push_back({symbol, alone});
    return number;
  }

  const System& system_;
  const HintScorer* hints_;
  size_t reach_;  // The most words that a context can affect.
  Tuples symbols_, contexts_;
  std::vector<uint32_t> tuple_;
  uint32_t end_symbol_ = 0;
  std::vector<Opening> openings_;
  std::vector<Word> words_;
  std::vector<Step> steps_;
  IndexMap opening_numbers_{2048}, step_numbers_{4096};
};

}  // namespace smt
