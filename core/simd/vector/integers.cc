#include "core/simd/vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/vector/integers.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET & NOMEN_VECTOR_TARGETS

#include "core/simd/vector/coefficients-inl.h"
#include "core/simd/vector/ntt-inl.h"

namespace nomen::simd::HWY_NAMESPACE {

constinit const IntegerKernels kIntegerKernels = {
    .ntt_layout = Layout,
    .ntt = Ntt,
    .convolve = Convolve,
    .reduce = ReduceAll,
    .dot = Dot,
    .mask_words = MaskWords,
    .binomial = Binomial,
    .add_message = AddMessage,
    .read_message = ReadMessage,
    .compress = Compress,
    .decompress = Decompress,
};

}  // namespace nomen::simd::HWY_NAMESPACE

#endif
