// Vectors of 16 floats, and matrices whose rows are padded to whole vectors.
//
// The compiler maps a `Lanes` to as many registers as the CPU needs. The functions here avoid
// comparisons, which GCC does lane by lane unless the whole program is built for AVX-512.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#define SMT_INLINE inline __attribute__((always_inline))

namespace smt {

constexpr int kLanes = 16;
typedef float Lanes __attribute__((vector_size(4 * kLanes), may_alias));
typedef float UnalignedLanes __attribute__((vector_size(4 * kLanes), may_alias, aligned(4)));
typedef int32_t LaneBits __attribute__((vector_size(4 * kLanes), may_alias));

constexpr int vectors_for(int floats) { return (floats + kLanes - 1) / kLanes; }

SMT_INLINE float sum_of(const Lanes& lanes) {
  typedef float Quarter __attribute__((vector_size(kLanes)));
  Quarter quarters[4];
  std::memcpy(quarters, &lanes, sizeof quarters);
  const Quarter sum = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]);
  return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

// Sets each lane of `out` from `negative` where `sign` is negative, and from `other` elsewhere.
SMT_INLINE void choose(Lanes& out, const Lanes& sign, const Lanes& negative, const Lanes& other) {
  const LaneBits mask = (LaneBits)sign >> 31;
  out = (Lanes)(((LaneBits)negative & mask) | ((LaneBits)other & ~mask));
}

// While one of these exists, the thread rounds subnormal results to 0. They are far too small to
// matter, and many x86 CPUs take a hundred times longer over them.
class WithoutSubnormals {
#ifdef __SSE__
 public:
  WithoutSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  ~WithoutSubnormals() { _mm_setcsr(saved_); }

 private:
  const unsigned saved_ = _mm_getcsr();
#endif
};

class Matrix {
 public:
  // The contents are left as they happen to be.
  void resize(int rows, int columns) {
    width_ = vectors_for(columns);
    const size_t size = rows * width_;
    if (size > storage_.size()) storage_.resize(size);
  }

  void reset(int rows, int columns) {
    resize(rows, columns);
    std::memset(storage_.data(), 0, rows * width_ * sizeof(Vector));
  }

  int width() const { return width_; }  // In vectors.
  float* operator[](int row) { return reinterpret_cast<float*>(&storage_[row * width_]); }
  const float* operator[](int row) const {
    return reinterpret_cast<const float*>(&storage_[row * width_]);
  }
  Lanes* vectors(int row = 0) { return reinterpret_cast<Lanes*>((*this)[row]); }
  const Lanes* vectors(int row = 0) const { return reinterpret_cast<const Lanes*>((*this)[row]); }

 private:
  struct alignas(4 * kLanes) Vector {
    float lanes[kLanes];
  };

  size_t width_ = 0;
  std::vector<Vector> storage_;
};

}  // namespace smt
