// Scores rounded to 256 levels, so that the priority queue and the beam work in constant time.
//
// For each stack, the search sets a LevelScale, and visits the cells of a BandQueue a band of
// levels at a time. It counts the accepted candidates in a LevelBeam, which says when the remaining
// bands are hopeless.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "stack/branch_free.h"

namespace smt {

constexpr int kLevels = 256;
constexpr int kLevelsPerBand = 4;
constexpr uint32_t kBands = kLevels / kLevelsPerBand, kNoBand = kBands;

// Level 0 is the best. Scores beyond either end share the end's level.
struct LevelScale {
  float top = 0, step = 1, per_step = 1;

  int level(float score) const {
    return static_cast<int>(std::max(0.0f, std::min((top - score) * per_step, kLevels - 1.0f)));
  }
  uint32_t band(float score) const { return static_cast<uint32_t>(level(score)) / kLevelsPerBand; }
  float floor(int level) const { return top - (level + 1) * step; }
  float ceiling_of_band(int band) const { return top - band * kLevelsPerBand * step; }
};

template <class Item>
class BandQueue {
 public:
  void clear() {
    cells_.clear();
    heads_.fill(kNone);
  }

  bool is_empty(int band) const { return heads_[band] == kNone; }

  // An item for the band kNoBand is thrown away.
  void push(uint32_t band, const Item& item) {
    const uint32_t at = cells_.size();
    *cells_.extend(1) = {item, heads_[band]};
    heads_[band] = at;
  }

  // Empties the band, and calls take(item) for each of its items.
  template <class Take>
  void drain(int band, Take take) {
    for (uint32_t at = std::exchange(heads_[band], kNone); at != kNone; at = cells_[at].next)
      take(cells_[at].item);
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Cell {
    Item item;
    uint32_t next;
  };
  Sieve<Cell> cells_;
  std::array<uint32_t, kBands + 1> heads_;
};

// Tracks the worst level that can still be among the best `capacity` items.
class LevelBeam {
 public:
  // Items may lie `width` levels below the best. A beam of only a few items reaches `widest`, so
  // that even an easy sentence has runners-up.
  void reset(size_t capacity, int width, int widest) {
    counts_.fill(0);
    capacity_ = capacity;
    width_ = width;
    widest_ = widest;
    best_ = worst_ = kLevels - 1;
    inside_ = 0;
  }

  int worst() const { return worst_; }
  int worst_within_width() const { return std::min(worst_, best_ + width_); }
  float empty_share() const { return std::max(0.0f, 1 - 1.0f * inside_ / capacity_); }

  // The level must not be beyond worst().
  void add(int level) {
    ++counts_[level];
    ++inside_;
    best_ = std::min(best_, level);
  }

  void remove_if(bool was_added, int level) {
    const bool is_inside = was_added & (level <= worst_);
    counts_[level] -= is_inside;
    inside_ -= is_inside;
  }

  // Brings worst() up to date.
  void tighten() {
    for (;; inside_ -= counts_[worst_--]) {
      const size_t better = inside_ - counts_[worst_];
      if (better < capacity_ && worst_ <= best_ + (better < kFew ? widest_ : width_)) return;
    }
  }

 private:
  static constexpr size_t kFew = 6;

  std::array<uint32_t, kLevels> counts_;
  size_t capacity_ = 0, inside_ = 0;
  int width_ = 0, widest_ = 0, best_ = 0, worst_ = 0;
};

}  // namespace smt
