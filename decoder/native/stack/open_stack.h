// The nodes of the stack that is being filled.
//
// Call node_for() for each candidate, then survivors() once, and then clear().
#pragma once

#include <numeric>

#include "stack/branch_free.h"
#include "stack/lattice.h"

namespace smt {

class OpenStack {
 public:
  struct Pending {
    Node node;
    uint32_t arrival, hint_state;
    uint64_t key;
  };

  const Pending& operator[](uint32_t number) const { return pending_[number]; }

  // The node with this key, which must be a well-mixed hash. A new node is unreached.
  Node& node_for(uint64_t key, uint32_t arrival, uint32_t lm_state, uint32_t hint_state) {
    if (8 * pending_.size() >= slots_.size()) grow();
    Slot& slot = slot_for(key);
    const bool is_new = slot.number == kFree;
    const uint32_t number = choose(is_new, uint32_t(pending_.size()), slot.number);
    slot = {key, number};
    Pending& spare = pending_.next();
    spare.node = Node::unreached(lm_state);
    spare.arrival = arrival;
    spare.hint_state = hint_state;
    spare.key = key;
    pending_.take_next_if(is_new);
    return pending_[number].node;
  }

  // The numbers of the best `beam` nodes, or of all if `beam` is 0. Nodes with the same arrival are
  // adjacent, and the best of them comes first.
  const std::vector<uint32_t>& survivors(size_t beam, size_t arrival_count) {
    sort_by_rank();
    if (beam > 0 && by_rank_.size() > beam) by_rank_.resize(beam);
    starts_.assign(arrival_count + 1, 0);
    for (const uint32_t number : by_rank_) ++starts_[pending_[number].arrival + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    survivors_.resize(by_rank_.size());
    for (const uint32_t number : by_rank_) survivors_[starts_[pending_[number].arrival]++] = number;
    return survivors_;
  }

  void clear() {
    // Later nodes probed past the slots of earlier nodes, so the later ones are removed first.
    for (size_t number = pending_.size(); number-- > 0;) slot_for(pending_[number].key) = {};
    pending_.clear();
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  static constexpr size_t kMostCounted = 256;

  struct Slot {
    uint64_t key = 0;
    uint32_t number = kFree;
  };

  Slot& slot_for(uint64_t key) {
    size_t at = slot_of(key, slots_.size());
    // "Taken, and by another key" is one test, since the CPU could not predict "taken" alone.
    while (((slots_[at].key ^ key) & -uint64_t{slots_[at].number != kFree}) != 0)
      at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  [[gnu::noinline]] void grow() {
    slots_.assign(std::max<size_t>(2 * slots_.size(), 256), {});
    for (uint32_t number = 0; number < pending_.size(); ++number)
      slot_for(pending_[number].key) = {pending_[number].key, number};
  }

  void sort_by_rank() {
    by_rank_.resize(pending_.size());
    if (pending_.size() <= kMostCounted) return sort_by_counting();
    std::iota(by_rank_.begin(), by_rank_.end(), 0);
    std::stable_sort(by_rank_.begin(), by_rank_.end(), [&](uint32_t a, uint32_t b) {
      return pending_[a].node.rank > pending_[b].node.rank;
    });
  }

  // A node's place is the number of better nodes. For a usual beam, counting them with vector
  // instructions takes a fraction of the time of a sort that jumps at every comparison.
  void sort_by_counting() {
    const size_t count = pending_.size(), padded = (count + 15) / 16 * 16;
    float best = kImpossible;
    for (const Pending& pending : pending_) best = std::max(best, pending.node.rank);
    // The bits of a positive float sort as the float does. The lowest byte breaks the ties.
    std::array<int32_t, kMostCounted> costs;
    std::fill(costs.begin() + count, costs.begin() + padded, INT32_MAX);
    for (size_t number = 0; number < count; ++number) {
      const float cost = best - pending_[number].node.rank;
      std::memcpy(&costs[number], &cost, sizeof cost);
      costs[number] = (costs[number] & 0x7fffff00) | number;
    }
    for (size_t number = 0; number < count; ++number) {
      int32_t better = 0;
      for (size_t other = 0; other < padded; ++other) better += costs[other] < costs[number];
      by_rank_[better] = number;
    }
  }

  Sieve<Pending> pending_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> by_rank_, starts_, survivors_;
};

}  // namespace smt
