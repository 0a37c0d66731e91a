// The kernels for AVX2 with FMA: Intel since Haswell, and AMD since Zen.
#include "../kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

SMT_BEGIN_TARGET("avx2,fma")
namespace smt::avx2 {

constexpr size_t kLanes = 8, kTileRows = 4, kTileVectors = 2;
constexpr int kInputOffset = 0;
#include "../vectors.h"

// The instruction wants an unsigned operand and saturates at 16 bits. With the inputs' signs moved
// to the weights, a pair of products is at most 2 × 127 × 127, so the result stays exact.
inline Ints add_products(Ints sums, Ints inputs, Ints weights) {
  const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(__m256i(inputs)),
                                             _mm256_sign_epi8(__m256i(weights), __m256i(inputs)));
  return sums + Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

inline bool any_above(Floats values, float bar) { return _mm256_movemask_ps(Floats(values > bar)); }

template <>
inline Bytes converted(Bits values) {
  const __m256i lowest = _mm256_shuffle_epi8(__m256i(values), _mm256_set1_epi32(0x0c080400));
  const __m128i low = _mm256_castsi256_si128(lowest), high = _mm256_extracti128_si256(lowest, 1);
  return Bytes(_mm_cvtsi128_si64(_mm_unpacklo_epi32(low, high)));
}

#include "../table.h"

}  // namespace smt::avx2
SMT_END_TARGET

const smt::Kernels* smt::avx2_kernels() {
  static constexpr Kernels kernels = avx2::table("avx2");
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &kernels : nullptr;
}
#else
const smt::Kernels* smt::avx2_kernels() { return nullptr; }
#endif
