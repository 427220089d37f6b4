#include "core/simd/vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/vector/floats.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET & NOMEN_VECTOR_TARGETS

#include "core/simd/vector/group-inl.h"
#include "core/simd/vector/tree-inl.h"

namespace nomen::simd::HWY_NAMESPACE {

constinit const FloatKernels kFloatKernels = {
    .fft = Fft<true>,
    .inverse_fft = Fft<false>,
    .scale = Scale,
    .round = Round,
    .combine = Combine,
    .sample_pair = SamplePair,
    .sample_tree = SampleTree,
    .sample_trees = SampleTrees,
};

}  // namespace nomen::simd::HWY_NAMESPACE

#endif
