// modular.h on vectors.

// Highway includes this file once for each target.
#if defined(NOMEN_CORE_SIMD_VECTOR_MODULAR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NOMEN_CORE_SIMD_VECTOR_MODULAR_INL_H_
#undef NOMEN_CORE_SIMD_VECTOR_MODULAR_INL_H_
#else
#define NOMEN_CORE_SIMD_VECTOR_MODULAR_INL_H_
#endif

#include <hwy/highway.h>

#include "core/simd/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace nomen::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using IntTag = hn::CappedTag<int32_t, NttLayout::kMaxLanes>;
using Ints = hn::Vec<IntTag>;

inline constexpr IntTag kInts;

// The high halves of the signed products. The even lanes of `b_odd` hold the odd lanes of b.
HWY_INLINE Ints MulHigh(Ints a, Ints b, [[maybe_unused]] Ints b_odd) {
#if HWY_ARCH_X86
  const Ints even = hn::BitCast(kInts, hn::MulEven(a, b));
  const Ints odd = hn::BitCast(kInts, hn::MulEven(hn::DupOdd(a), b_odd));
  return hn::OddEven(odd, hn::DupOdd(even));
#elif HWY_TARGET == HWY_NEON
  return hn::ShiftRight<1>(Ints(vqdmulhq_s32(a.raw, b.raw)));  // That doubles the product.
#else
  return svmulh_s32_x(svptrue_b32(), a, b);
#endif
}

// A vector of values, then one of quotients, then one more word. With kInPairs, each odd lane has
// the factor of the lane before it. A plain Factor serves every lane.
template <bool kInPairs>
struct LaneFactors {
  const int32_t* words;
};

HWY_INLINE Ints ValueOf(const Factor& w) { return hn::Set(kInts, w.value); }

template <bool kInPairs>
HWY_INLINE Ints ValueOf(LaneFactors<kInPairs> w) {
  return hn::LoadU(kInts, w.words);
}

// The first half of Shoup's multiplication: an estimate of a w / q.
HWY_INLINE Ints Quotient(Ints a, const Factor& w) {
  return MulHigh(a, hn::Set(kInts, w.quotient), hn::Set(kInts, w.quotient));
}

template <bool kInPairs>
HWY_INLINE Ints Quotient(Ints a, LaneFactors<kInPairs> w) {
  const int32_t* quotients = w.words + hn::Lanes(kInts);
  return MulHigh(a, hn::LoadU(kInts, quotients), hn::LoadU(kInts, quotients + (kInPairs ? 0 : 1)));
}

// The second half.
HWY_INLINE Ints Remainder(Ints a, const auto& w, Ints quotient, Ints q) {
  return hn::Sub(hn::Mul(a, ValueOf(w)), hn::Mul(quotient, q));
}

HWY_INLINE Ints MulShoup(Ints a, const Factor& w, Ints q) {
  return Remainder(a, w, Quotient(a, w), q);
}

HWY_INLINE Ints MulMontgomery(Ints a, Ints b, Ints q, Ints q_inverse) {
#if HWY_ARCH_X86
  // Whole products stay in 64-bit lanes, which saves putting their halves together twice.
  const auto reduced = [&](Ints x, Ints y) HWY_ATTR {
    const Ints product = hn::BitCast(kInts, hn::MulEven(x, y));
    const Ints multiple = hn::BitCast(kInts, hn::MulEven(product, q_inverse));
    return hn::Sub(product, hn::BitCast(kInts, hn::MulEven(multiple, q)));
  };
  return hn::OddEven(reduced(hn::DupOdd(a), hn::DupOdd(b)), hn::DupOdd(reduced(a, b)));
#else
  return hn::Sub(MulHigh(a, b, b), MulHigh(hn::Mul(hn::Mul(a, b), q_inverse), q, q));
#endif
}

}  // namespace nomen::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
