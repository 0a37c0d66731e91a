// Vectors of kLanes numbers, and the elementary functions on them.
//
// This header and those that table.h includes are read inside an instruction set's namespace.
#pragma once

typedef float Floats __attribute__((vector_size(4 * kLanes)));
typedef int32_t Ints __attribute__((vector_size(4 * kLanes)));
typedef uint32_t Bits __attribute__((vector_size(4 * kLanes)));
typedef uint16_t Halves __attribute__((vector_size(2 * kLanes)));
typedef uint8_t Bytes __attribute__((vector_size(kLanes)));

constexpr float kLowest = std::numeric_limits<float>::lowest();
// Adding this to a small float rounds it, and leaves the integer in the lowest bits of the sum.
constexpr float kRounder = 3 << 22;

constexpr size_t rounded_up(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

inline Floats repeated(float value) { return value - Floats{}; }
inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }

inline Floats lane_numbers() {
  Floats numbers;
  for (size_t lane = 0; lane < kLanes; ++lane) numbers[lane] = lane;
  return numbers;
}

// Lanes beyond `count` are 0.
template <class Vector>
inline Vector read(const void* from, size_t count = kLanes) {
  Vector vector{};
  std::memcpy(&vector, from, sizeof(Vector) / kLanes * count);
  return vector;
}

inline Floats load(const float* from, size_t count = kLanes) { return read<Floats>(from, count); }

inline void store(float* to, Floats values, size_t count = kLanes) {
  std::memcpy(to, &values, count * sizeof(float));
}

// Widens or cuts each lane. An instruction set may specialise this where compilers do it badly.
template <class To, class From>
inline To converted(From values) {
  return __builtin_convertvector(values, To);
}

// Calls work(first, count) for each vector of a row. Only the last count may be below kLanes.
template <class Work>
inline void each_vector(size_t width, Work work) {
  size_t first = 0;
  for (; first + kLanes <= width; first += kLanes) work(first, kLanes);
  if (first < width) work(first, width - first);
}

// Joins the upper half of the lanes to the lower half, until one number is left.
template <size_t kCount, bool kSum, class Vector>
inline float folded(Vector values) {
  if constexpr (kCount == 2) {
    return kSum ? values[0] + values[1] : values[0] > values[1] ? values[0] : values[1];
  } else {
    typedef float Half __attribute__((vector_size(2 * kCount)));
    Half halves[2];
    std::memcpy(halves, &values, sizeof(values));
    const Half low = halves[0], high = halves[1];
    return folded<kCount / 2, kSum, Half>(kSum ? low + high : low > high ? low : high);
  }
}

inline float sum(Floats values) { return folded<kLanes, true>(values); }
inline float highest(Floats values) { return folded<kLanes, false>(values); }

// The lanes of a and then of b, in runs of kRun: every other run, from run kFirst on.
template <size_t kRun, size_t kFirst, size_t... kLane>
inline Floats alternate_runs(Floats a, Floats b, std::index_sequence<kLane...>) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, (kLane / kRun * 2 + kFirst) * kRun + kLane % kRun...);
#else
  return __builtin_shuffle(a, b, Ints{(kLane / kRun * 2 + kFirst) * kRun + kLane % kRun...});
#endif
}

// Lane i gets the sum of vector(first + i). That is much quicker than taking each sum by itself.
template <size_t kCount = kLanes, class Vector>
inline Floats sums_of(Vector vector, size_t first = 0) {
  if constexpr (kCount == 1) {
    return vector(first);
  } else {
    constexpr size_t kHalf = kCount / 2, kRun = kLanes / kCount;
    constexpr std::make_index_sequence<kLanes> kAll;
    const Floats a = sums_of<kHalf>(vector, first), b = sums_of<kHalf>(vector, first + kHalf);
    return alternate_runs<kRun, 0>(a, b, kAll) + alternate_runs<kRun, 1>(a, b, kAll);
  }
}

// exp(x) = 2^n exp(r), where n = round(x / ln 2) and a Taylor series gives exp(r). Tiny results
// become 0, because some CPUs multiply subnormal numbers very slowly.
inline Floats exponential(Floats x) {
  constexpr float kLeast = -50, kMost = 80;
  const Floats within = x < kMost ? larger(x, repeated(kLeast)) : repeated(kMost);
  const Floats shifted = within * 1.44269504f + kRounder, n = shifted - kRounder;
  const Floats r = (within - n * 0.693359375f) + n * 2.12194440e-4f;
  const Floats tail = 1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720)));
  const Floats series = 1 + r * (1 + r * (0.5f + r * tail));
  return x < kLeast ? Floats{} : Floats(Bits(series) + (Bits(shifted) << 23));
}

inline Floats sigmoid(Floats x) { return 1 / (1 + exponential(-x)); }
inline Floats hyperbolic_tangent(Floats x) { return 2 * sigmoid(2 * x) - 1; }
