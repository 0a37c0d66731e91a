// Choices that the CPU cannot predict, made without a jump.
//
// Whether a candidate passes a threshold is close to a coin toss, and each wrong guess of the CPU
// costs more than scoring the candidate. The search's inner loops therefore use these two tools in
// place of `if`.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace smt {

// The same as `condition ? a : b`, which a compiler is free to turn into a jump.
inline uint32_t choose(bool condition, uint32_t a, uint32_t b) {
  return b ^ ((a ^ b) & -uint32_t{condition});
}

inline float choose(bool condition, float a, float b) {
  uint32_t bits_of_a, bits_of_b;
  std::memcpy(&bits_of_a, &a, sizeof a);
  std::memcpy(&bits_of_b, &b, sizeof b);
  const uint32_t chosen = choose(condition, bits_of_a, bits_of_b);
  std::memcpy(&a, &chosen, sizeof a);
  return a;
}

// A list that writes every offered item, and grows only by the wanted ones.
template <class Item>
class Sieve {
 public:
  size_t size() const { return size_; }
  Item& operator[](size_t at) { return items_[at]; }
  const Item& operator[](size_t at) const { return items_[at]; }
  Item* begin() { return items_.data(); }
  Item* end() { return items_.data() + size_; }
  void clear() { size_ = 0; }

  // The place of the next item, which joins the list only through take_next_if().
  Item& next() {
    if (size_ == capacity_) grow();
    return items_[size_];
  }
  void take_next_if(bool is_wanted) { size_ += is_wanted; }

  // Adds room for `count` items, which the caller must fill.
  Item* extend(size_t count) {
    while (size_ + count > capacity_) grow();
    size_ += count;
    return end() - count;
  }

  // Each write's address depends on the tests before it, and later reads may wait for that address.
  // So `is_wanted` should only compare values that an earlier loop has stored in the items.
  template <class IsWanted>
  void keep_if(IsWanted is_wanted) {
    Item* kept = begin();
    for (const Item& item : *this) {
      const bool wanted = is_wanted(item);
      *kept = item;
      kept += wanted;
    }
    size_ = kept - begin();
  }

 private:
  [[gnu::noinline]] void grow() { items_.resize(capacity_ = 2 * capacity_ + 64); }

  std::vector<Item> items_;
  size_t size_ = 0, capacity_ = 0;
};

}  // namespace smt
