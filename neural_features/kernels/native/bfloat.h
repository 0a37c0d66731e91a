// Loading and storing floats as bfloat16.
#pragma once

inline Floats load(const BFloat* from, size_t count = kLanes) {
  return Floats(converted<Bits>(read<Halves>(from, count)) << 16);
}

// Rounds to the nearest bfloat16, and on a tie to the even one.
inline void store(BFloat* to, Floats values, size_t count = kLanes) {
  const Bits bits = Bits(values);
  const Halves halves = converted<Halves>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  std::memcpy(to, &halves, count * sizeof(BFloat));
}
