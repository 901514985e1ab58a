#include "devices/cpu/numeric/tuned.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <utility>

#include "devices/cpu/numeric/float_format.h"
#include "devices/cpu/numeric/plain.h"
#include "devices/cpu/numeric/scalars.h"
#include "devices/cpu/numeric/sum_type.h"
#include "support/bytes.h"

// Highway compiles this file once for each target. Only those with fused multiply-add and with F16
// conversion instructions get kernels: Highway 1.0 emulates F16 inexactly on the others.
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_AVX3 | HWY_NEON | HWY_SCALAR | HWY_EMU128))
// Its assertions would need its library, which is not linked.
#define HWY_IS_DEBUG_BUILD 0
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "devices/cpu/numeric/tuned.cpp"
#include <hwy/foreach_target.h>
// This must come after foreach_target.h.
#include <hwy/highway.h>

#if HWY_TARGET & (HWY_AVX2 | HWY_AVX3 | HWY_NEON)
// Each part builds on those before it.
// clang-format off
#include "devices/cpu/numeric/tuned_lanes-inl.h"
#include "devices/cpu/numeric/tuned_elementwise-inl.h"
#include "devices/cpu/numeric/tuned_convert-inl.h"
#include "devices/cpu/numeric/tuned_product-inl.h"
// clang-format on

namespace tilecheck::cpu::HWY_NAMESPACE {
TunedKernels kernels() {
  return {hwy::TargetName(HWY_TARGET), try_convert, try_add, try_multiply, find_elementwise};
}
}  // namespace tilecheck::cpu::HWY_NAMESPACE
#endif

#if HWY_ONCE
namespace tilecheck::cpu {

// The compiler's processor test stands in for Highway's, whose library spends milliseconds of every
// start-up calibrating a timer.
std::vector<TunedKernels> tuned_kernels() {
  std::vector<TunedKernels> found;
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("x86-64-v4")) found.push_back(N_AVX3::kernels());
#endif
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("x86-64-v3")) found.push_back(N_AVX2::kernels());
#endif
#if (HWY_TARGETS & HWY_NEON) && HWY_ARCH_ARM_A64
  found.push_back(N_NEON::kernels());
#endif
  return found;
}

}  // namespace tilecheck::cpu
#endif
