// The word pairs that may be linked, with their probabilities and expected counts.
#pragma once

#include <atomic>

#include "hashing.h"
#include "parallel.h"
#include "views.h"

namespace smt {

// Index 0 is the direction in which source words generate target words.
enum Direction { kForward, kReverse };

// Counts are fixed-point, so that their sums do not depend on the order in which threads add.
constexpr float kCountUnit = 1 << 24;
inline int64_t to_fixed(float count) { return static_cast<int64_t>(count * kCountUnit); }

class PairTable {
 public:
  struct alignas(32) Entry {
    std::atomic<uint64_t> key{kFree};
    float probability[2] = {0, 0};
    std::atomic<int64_t> count[2] = {0, 0};
  };

  PairTable(View<int32_t> source, View<int32_t> target, View<float> forward, View<float> reverse,
            int threads)
      : entries_(source.size * 3 / 2 + 2), slots_(source.size) {
    parallel_shards(source.size, 1 << 16, threads, [&](size_t begin, size_t end, int) {
      for (size_t pair = begin; pair < end; ++pair) {
        if (pair + kLookAhead < end)
          prefetch(pack(source[pair + kLookAhead], target[pair + kLookAhead]));
        Entry& entry = entries_[slots_[pair] = claim(pack(source[pair], target[pair]))];
        entry.probability[kForward] = forward[pair];
        entry.probability[kReverse] = reverse[pair];
      }
    });
  }

  void prefetch(uint64_t key) const { __builtin_prefetch(&entries_[home(key)]); }

  Entry* find(uint64_t key) {
    for (size_t at = home(key);; at = following(at)) {
      const uint64_t found = entries_[at].key.load(std::memory_order_relaxed);
      if (found == kFree) return nullptr;
      if (found == key) return &entries_[at];
    }
  }

  // In the order in which the pairs were given.
  std::vector<float> counts(Direction direction) const {
    std::vector<float> counts(slots_.size());
    for (size_t pair = 0; pair < slots_.size(); ++pair) {
      if (pair + kLookAhead < slots_.size())
        __builtin_prefetch(&entries_[slots_[pair + kLookAhead]]);
      counts[pair] =
          entries_[slots_[pair]].count[direction].load(std::memory_order_relaxed) / kCountUnit;
    }
    return counts;
  }

 private:
  static constexpr uint64_t kFree = UINT64_MAX;
  static constexpr size_t kLookAhead = 16;

  size_t home(uint64_t key) const { return slot_of(scramble(key), entries_.size()); }
  size_t following(size_t at) const { return at + 1 == entries_.size() ? 0 : at + 1; }

  size_t claim(uint64_t key) {
    for (size_t at = home(key);; at = following(at))
      if (uint64_t free = kFree; entries_[at].key.compare_exchange_strong(free, key)) return at;
  }

  HugeVector<Entry> entries_;
  std::vector<uint32_t> slots_;
};

// For each source word, the target words that share a sentence pair with it.
inline RaggedVector<> cooccurrences(RaggedView<> source, RaggedView<> target, size_t source_words,
                                    size_t target_words) {
  std::vector<std::vector<uint32_t>> sentences_with(source_words);
  for (uint32_t sentence = 0; sentence < source.size(); ++sentence)
    for (int32_t word : source[sentence])
      if (sentences_with[word].empty() || sentences_with[word].back() != sentence)
        sentences_with[word].push_back(sentence);
  RaggedVector<> partners;
  std::vector<size_t> last_seen_with(target_words, source_words);
  for (size_t word = 0; word < source_words; ++word) {
    for (uint32_t sentence : sentences_with[word])
      for (int32_t partner : target[sentence])
        if (last_seen_with[partner] != word) {
          last_seen_with[partner] = word;
          partners.values.push_back(partner);
        }
    partners.end_row();
  }
  return partners;
}

}  // namespace smt
