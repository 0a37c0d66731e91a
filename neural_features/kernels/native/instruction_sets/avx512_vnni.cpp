// The kernels for AVX-512 with VNNI: Intel since Cascade Lake, and AMD since Zen 4.
#include "../kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

SMT_BEGIN_TARGET("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
namespace smt::avx512_vnni {

constexpr size_t kLanes = 16, kTileRows = 6, kTileVectors = 4;
constexpr int kInputOffset = 128;  // The instruction takes its first operand as unsigned.
#include "../vectors.h"

inline Ints add_products(Ints sums, Ints inputs, Ints weights) {
  return Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(inputs), __m512i(weights)));
}

inline bool any_above(Floats values, float bar) {
  return _mm512_cmp_ps_mask(values, repeated(bar), _CMP_GT_OQ);
}

// The unmasked forms of these three draw false warnings from GCC 12.
template <>
inline Bytes converted(Bits values) {
  return Bytes(_mm512_maskz_cvtepi32_epi8(-1, __m512i(values)));
}

template <>
inline Halves converted(Bits values) {
  return Halves(_mm512_maskz_cvtepi32_epi16(-1, __m512i(values)));
}

template <>
inline Bits converted(Halves values) {
  return Bits(_mm512_maskz_cvtepu16_epi32(-1, __m256i(values)));
}

#include "../table.h"

}  // namespace smt::avx512_vnni
SMT_END_TARGET

const smt::Kernels* smt::avx512_vnni_kernels() {
  static constexpr Kernels kernels = avx512_vnni::table("avx512_vnni");
  const bool runs = __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return runs ? &kernels : nullptr;
}
#else
const smt::Kernels* smt::avx512_vnni_kernels() { return nullptr; }
#endif
