// Finding the pairs whose source is closest to a sentence, by word edit distance.
//
// The sentence's n-grams vote for the pairs that hold them, the rarest n-grams first, until a
// budget of postings is spent. Only the pairs with the most votes are then compared word by word.
// The time therefore hardly grows with the memory, but a match that shares only common n-grams with
// the sentence may be missed. A thread reuses one FuzzySearch.
#pragma once

#include <cmath>

#include "indexes.h"

namespace smt {

struct FuzzyMatch {
  uint32_t pair;
  float similarity;

  // The later of two equally close pairs comes first.
  bool operator<(const FuzzyMatch& other) const {
    return std::pair(similarity, pair) > std::pair(other.similarity, other.pair);
  }
};

struct FuzzySettings {
  float least_similarity;
  size_t matches;   // The most that are returned.
  size_t compared;  // The most pairs that are compared word by word.
  float effort;     // The budget of postings is this times the square root of the index's size.
};

class FuzzySearch {
 public:
  // Appends the index's best matches, whose pairs are numbered from `first_number`.
  template <class Index>
  void find(const Index& index, View<Code> words, const FuzzySettings& settings,
            uint32_t first_number, std::vector<FuzzyMatch>& matches) {
    if (words.size == 0 || words.size > kLongestAligned || index.size() == 0) return;
    vote(index, words, settings);
    const auto last = votes_.begin() + std::min(votes_.size(), settings.compared);
    std::partial_sort(votes_.begin(), last, votes_.end());
    for (auto voted = votes_.begin(); voted != last; ++voted) {
      const std::vector<Code>& other = index.source(voted->pair, buffer_);
      const float closeness =
          similarity(words, {other.data(), other.size()}, settings.least_similarity);
      if (closeness >= settings.least_similarity)
        matches.push_back({first_number + voted->pair, closeness});
    }
  }

 private:
  // The costs of inserting, deleting or replacing a word, and of replacing it within its class.
  static constexpr int kEdit = 10, kSameClass = 3;
  static constexpr size_t kLeastBudget = 256;

  // 1 - distance / length of the longer sentence. Returns 0 as soon as `least` is out of reach.
  float similarity(View<Code> words, View<Code> other, float least) {
    const float worst = kEdit * std::max(words.size, other.size);
    row_.resize(other.size + 1);
    for (size_t j = 0; j <= other.size; ++j) row_[j] = kEdit * j;
    for (const Code word : words) {
      int diagonal = row_[0], left = row_[0] += kEdit, lowest = left;
      for (size_t j = 0; j < other.size; ++j) {
        const int replacing = kSameClass * (word != other[j]) +
                              (kEdit - kSameClass) * (class_of(word) != class_of(other[j]));
        left = std::min(left + kEdit, std::min(diagonal + replacing, row_[j + 1] + kEdit));
        diagonal = std::exchange(row_[j + 1], left);
        lowest = std::min(lowest, left);
      }
      if (1 - lowest / worst < least) return 0;
    }
    return 1 - row_.back() / worst;
  }

  // Fills `votes_`. A vote counts the n-gram's rarity, per word of the longer sentence.
  template <class Index>
  void vote(const Index& index, View<Code> words, const FuzzySettings& settings) {
    keys_.clear();
    for (size_t order = 1; order <= kStoredOrder; ++order)
      for (size_t at = 0; at + order <= words.size; ++at) {
        const uint64_t key = ngram_key(&words[at], order);
        keys_.emplace_back(index.postings(key).size, key);
      }
    std::sort(keys_.begin(), keys_.end());
    keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
    votes_.clear();
    places_.clear();
    const float shortest = settings.least_similarity * words.size;
    const float longest = std::min<float>(words.size / settings.least_similarity, kLongestAligned);
    size_t budget = kLeastBudget + settings.effort * std::sqrt(index.size());
    for (const auto& [count, key] : keys_) {
      const auto postings = index.postings(key);
      const float rarity = std::log(2.0f + index.size() / (count + 1.0f));
      uint32_t previous = UINT32_MAX;
      for (size_t at = count; at-- > 0 && budget > 0; --budget) {
        const uint32_t pair = index.pair_at(postings, at);
        const size_t length = index.length(pair);
        if (std::exchange(previous, pair) == pair || length < shortest || length > longest)
          continue;
        const uint32_t place = places_.insert(pair, votes_.size());
        if (place == votes_.size()) votes_.push_back({pair, 0});
        votes_[place].similarity += rarity / std::max(length, words.size);
      }
    }
    auto is_hidden = [&](const FuzzyMatch& voted) { return index.is_hidden(voted.pair); };
    votes_.erase(std::remove_if(votes_.begin(), votes_.end(), is_hidden), votes_.end());
  }

  std::vector<std::pair<size_t, uint64_t>> keys_;  // Each key after the number of its postings.
  std::vector<FuzzyMatch> votes_;
  IndexMap places_{1024};
  std::vector<Code> buffer_;
  std::vector<int> row_;
};

}  // namespace smt
