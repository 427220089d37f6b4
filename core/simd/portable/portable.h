// The kernels in plain C++. They run anywhere, and the others are tested against them.

#ifndef NOMEN_CORE_SIMD_PORTABLE_PORTABLE_H_
#define NOMEN_CORE_SIMD_PORTABLE_PORTABLE_H_

#include "core/simd/kernels.h"

namespace nomen::simd::portable {

extern const IntegerKernels kIntegerKernels;
extern const FloatKernels kFloatKernels;

}  // namespace nomen::simd::portable

#endif  // NOMEN_CORE_SIMD_PORTABLE_PORTABLE_H_
