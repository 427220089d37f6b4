// The vector kernels: one source, which Highway compiles for each of these instruction sets.

#ifndef NOMEN_CORE_SIMD_VECTOR_TARGETS_H_
#define NOMEN_CORE_SIMD_VECTOR_TARGETS_H_

#include "core/simd/kernels.h"

#if defined(__x86_64__)
#define NOMEN_VECTOR_TARGETS (HWY_AVX2 | HWY_AVX3)
#define NOMEN_FOR_EACH_VECTOR_TARGET(apply) apply(N_AVX3) apply(N_AVX2)
#elif defined(__aarch64__) && !defined(__clang__)
#define NOMEN_VECTOR_TARGETS (HWY_NEON | HWY_SVE)
#define NOMEN_FOR_EACH_VECTOR_TARGET(apply) apply(N_SVE) apply(N_NEON)
#else
// Highway 1.0 cannot compile for several Arm targets with Clang.
#define NOMEN_VECTOR_TARGETS 0
#define NOMEN_FOR_EACH_VECTOR_TARGET(apply)
#endif

#define NOMEN_DECLARE_KERNELS(target)          \
  namespace nomen::simd::target {              \
  extern const IntegerKernels kIntegerKernels; \
  extern const FloatKernels kFloatKernels;     \
  }

NOMEN_FOR_EACH_VECTOR_TARGET(NOMEN_DECLARE_KERNELS)

#endif  // NOMEN_CORE_SIMD_VECTOR_TARGETS_H_
