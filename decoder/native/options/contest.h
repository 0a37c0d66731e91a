// Choosing the best entries of a source phrase, by their scores out of context.
//
// Call enter() for each entry, and then winners(). A thread reuses one Contest for many phrases.
#pragma once

#include <atomic>

#include "options/translation.h"

namespace smt {

// The id that each LM has for each target word of the table. It is looked up on first use.
class LmIds {
 public:
  explicit LmIds(const System& system)
      : system_(system), ids_(system.lms.size() * system.table.target_vocabulary.size()) {}

  uint32_t operator()(size_t lm, int32_t word) {
    const Vocabulary& words = system_.table.target_vocabulary;
    auto& id_plus_one = ids_[lm * words.size() + word];
    uint32_t known = id_plus_one.load(std::memory_order_relaxed);
    if (known == 0) {
      known = system_.lms[lm].word_id(words[word]) + 1;
      id_plus_one.store(known, std::memory_order_relaxed);
    }
    return known - 1;
  }

 private:
  const System& system_;
  std::vector<std::atomic<uint32_t>> ids_;
};

class Contest {
 public:
  struct Entrant {
    int64_t entry;
    const float* reordering;
    size_t first_word, length, first_score;
    float fixed;
  };

  void clear() {
    entrants_.clear();
    words_.clear();
    scores_.clear();
    running_.clear();  // A damaged LM may have ended the last contest halfway.
  }

  void enter(const System& system, int64_t number, const Entry& entry) {
    float fixed = system.penalties(entry.target.size);
    for (size_t score = 0; score < entry.scores.size(); ++score)
      fixed += system.weights[score] * entry.scores[score];
    system.for_each_stored_score(
        number, [&](size_t column, float score) { fixed += system.weights[column] * score; });
    entrants_.push_back(
        {number, entry.reordering, words_.size(), entry.target.size, scores_.size(), fixed});
    for (const int32_t word : entry.target.view()) words_.push_back(word);
    for (const float score : entry.scores) scores_.push_back(score);
  }

  const Entrant& operator[](size_t number) const { return entrants_[number]; }
  View<int32_t> words_of(const Entrant& entrant) const {
    return {words_.data() + entrant.first_word, entrant.length};
  }
  const float* scores_of(const Entrant& entrant) const {
    return scores_.data() + entrant.first_score;
  }
  // `length` words for the first LM, then for the next. `rest` still holds the word's own score.
  const LmWord* lm_words_of(const Entrant& entrant) const {
    return lm_words_.data() + entrant.first_word * lm_count_;
  }

  // The numbers of the best `limit` entrants, best first. If the limit leaves none out, or is 0,
  // all come in the order in which they were entered.
  const std::vector<uint32_t>& winners(const System& system, LmIds& lm_ids, size_t limit) {
    lm_count_ = system.lms.size();
    lm_words_.resize(std::max(lm_words_.size(), words_.size() * lm_count_));
    winners_.clear();
    if (limit > 0 && entrants_.size() > limit) {
      keep_best(system, lm_ids, limit);
      return winners_;
    }
    for (uint32_t number = 0; number < entrants_.size(); ++number) {
      winners_.push_back(number);
      running_.push_back({number, kEmptyContext, -entrants_[number].fixed});
    }
    score_words(system, lm_ids, kInfinity);
    running_.clear();
    return winners_;
  }

 private:
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();
  using Costed = std::pair<float, uint32_t>;

  struct Runner {
    uint32_t number, state;
    float cost;  // Minus the score so far.
  };

  // Scores the runners with the LMs, and drops those whose cost passes `bar`. They advance
  // together, a word at a time, so that their cache misses overlap.
  void score_words(const System& system, LmIds& lm_ids, float bar) {
    for (size_t lm = 0; lm < lm_count_; ++lm) {
      const NgramModel& model = system.lms[lm];
      for (Runner& runner : running_) runner.state = kEmptyContext;
      for (size_t at = 0, longest = 1; at < longest; ++at) {
        for (const Runner& runner : running_)
          if (const Entrant& entrant = entrants_[runner.number]; at > 0 && at < entrant.length)
            model.prefetch(runner.state, lm_ids(lm, words_[entrant.first_word + at]));
        size_t kept = 0;
        for (Runner runner : running_) {
          const Entrant& entrant = entrants_[runner.number];
          if (at < entrant.length) {
            const uint32_t id = lm_ids(lm, words_[entrant.first_word + at]);
            const float score = model.advance(runner.state, id);
            model.prefetch_state(runner.state);
            lm_words_[entrant.first_word * lm_count_ + lm * entrant.length + at] = {
                id, runner.state, score};
            runner.cost -= system.lm_weight(lm) * score;
          }
          if (runner.cost > bar) continue;
          longest = std::max(longest, entrant.length);
          running_[kept++] = runner;
        }
        running_.resize(kept);
      }
    }
  }

  // Each word can only lower an LM's score, so most entries are seen to lose after a word or two.
  // Entries that are good without the LMs go first, to set a high bar for the rest.
  void keep_best(const System& system, LmIds& lm_ids, size_t limit) {
    constexpr size_t kAtOnce = 48;
    bool lms_only_lower_scores = true;
    for (size_t lm = 0; lm < lm_count_; ++lm) lms_only_lower_scores &= system.lm_weight(lm) >= 0;
    by_fixed_.clear();
    best_.clear();
    for (uint32_t number = 0; number < entrants_.size(); ++number)
      by_fixed_.emplace_back(-entrants_[number].fixed, number);
    std::nth_element(by_fixed_.begin(), by_fixed_.begin() + limit, by_fixed_.end());
    for (auto next = by_fixed_.begin(); next != by_fixed_.end(); running_.clear()) {
      const float bar = lms_only_lower_scores && !best_.empty() ? best_.front().first : kInfinity;
      for (; next != by_fixed_.end() && running_.size() < (best_.empty() ? limit : kAtOnce); ++next)
        if (next->first <= bar) running_.push_back({next->second, kEmptyContext, next->first});
      score_words(system, lm_ids, bar);
      for (const Runner& runner : running_) {
        best_.emplace_back(runner.cost, runner.number);
        std::push_heap(best_.begin(), best_.end());
        if (best_.size() <= limit) continue;
        std::pop_heap(best_.begin(), best_.end());
        best_.pop_back();
      }
    }
    std::sort_heap(best_.begin(), best_.end());
    for (const auto& [cost, number] : best_) winners_.push_back(number);
  }

  size_t lm_count_ = 0;
  std::vector<Entrant> entrants_;
  std::vector<int32_t> words_;
  std::vector<float> scores_;
  std::vector<LmWord> lm_words_;
  std::vector<Runner> running_;
  std::vector<Costed> by_fixed_, best_;  // `best_` is a heap, with the worst on top.
  std::vector<uint32_t> winners_;
};

}  // namespace smt
