// Numbers every phrase of a text, in lexicographic order, by sorting its suffixes.
#pragma once

#include <algorithm>
#include <numeric>

#include "huge_pages.h"
#include "parallel.h"
#include "views.h"

namespace smt {

class PhraseIds {
 public:
  PhraseIds(RaggedView<> text, int max_length, int threads)
      : words_(text.values), max_length_(max_length), ids_(words_.size * max_length) {
    std::vector<uint8_t> room(words_.size);  // The longest phrase that starts at each token.
    for (size_t sentence = 0; sentence < text.size(); ++sentence)
      for (int64_t at = text.offsets[sentence]; at < text.offsets[sentence + 1]; ++at)
        room[at] = std::min<int64_t>(max_length, text.offsets[sentence + 1] - at);
    const uint32_t* previous = nullptr;
    const std::vector<uint32_t> suffixes = sorted_suffixes(room, threads);
    for (const uint32_t& at : suffixes) {
      int shared = 0;
      for (; previous && shared < std::min(room[at], room[*previous]) &&
             words_[at + shared] == words_[*previous + shared];
           ++shared)
        ids_[index(at, shared + 1)] = id(*previous, shared + 1);
      for (int length = shared + 1; length <= room[at]; ++length)
        ids_[index(at, length)] = count_++;
      previous = &at;
    }
  }

  uint32_t id(size_t token, int length) const { return ids_[index(token, length)]; }
  size_t count() const { return count_; }

 private:
  size_t index(size_t token, int length) const { return token * max_length_ + length - 1; }

  std::vector<uint32_t> sorted_suffixes(const std::vector<uint8_t>& room, int threads) const {
    std::vector<size_t> ends(*std::max_element(words_.begin(), words_.end()) + 2);
    for (int32_t word : words_) ++ends[word + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<uint32_t> suffixes(words_.size);
    for (size_t at = 0; at < words_.size; ++at) suffixes[ends[words_[at]]++] = at;
    parallel_for(ends.size() - 1, threads, [&](size_t word, int) {
      std::sort(suffixes.begin() + (word ? ends[word - 1] : 0), suffixes.begin() + ends[word],
                [&](uint32_t a, uint32_t b) {
                  const int32_t* words = words_.data;
                  return std::lexicographical_compare(words + a + 1, words + a + room[a],
                                                      words + b + 1, words + b + room[b]);
                });
    });
    return suffixes;
  }

  View<int32_t> words_;
  int max_length_;
  HugeVector<uint32_t> ids_;
  size_t count_ = 0;
};

}  // namespace smt
