// The kernels for NEON with dot products: Apple's M1, AWS's Graviton2, and later ARM cores.
#include "../kernels.h"

#if defined(__aarch64__) && (defined(__ARM_FEATURE_DOTPROD) || defined(__linux__))
#include <arm_neon.h>
#if !defined(__ARM_FEATURE_DOTPROD)
#include <sys/auxv.h>
#endif

#if defined(__clang__)
SMT_BEGIN_TARGET("dotprod")
#else
SMT_BEGIN_TARGET("arch=armv8.2-a+dotprod")
#endif
namespace smt::neon {

constexpr size_t kLanes = 4, kTileRows = 5, kTileVectors = 4;
constexpr int kInputOffset = 0;
#include "../vectors.h"

inline Ints add_products(Ints sums, Ints inputs, Ints weights) {
  return Ints(vdotq_s32(int32x4_t(sums), int8x16_t(inputs), int8x16_t(weights)));
}

inline bool any_above(Floats values, float bar) { return vmaxvq_f32(float32x4_t(values)) > bar; }

#include "../table.h"

}  // namespace smt::neon
SMT_END_TARGET

const smt::Kernels* smt::neon_kernels() {
  static constexpr Kernels kernels = neon::table("neon");
#if !defined(__ARM_FEATURE_DOTPROD)
  if (!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP)) return nullptr;
#endif
  return &kernels;
}
#else
const smt::Kernels* smt::neon_kernels() { return nullptr; }
#endif
