// complex.h and the complex FFT on vectors, with the same operations in the same order. A complex
// vector is two arguments, because SVE's vectors cannot be members of a struct.

// Highway includes this file once for each target.
#if defined(NOMEN_CORE_SIMD_VECTOR_FFT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NOMEN_CORE_SIMD_VECTOR_FFT_INL_H_
#undef NOMEN_CORE_SIMD_VECTOR_FFT_INL_H_
#else
#define NOMEN_CORE_SIMD_VECTOR_FFT_INL_H_
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <utility>

#include "core/simd/complex.h"
#include "core/simd/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace nomen::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <size_t kMostLanes>
using RealTagUpTo = hn::CappedTag<double, kMostLanes>;
using RealTag = RealTagUpTo<8>;
using Reals = hn::Vec<RealTag>;

inline constexpr RealTag kReals;

// Values j onward of the m that start at `values`.
template <typename D, typename V>
HWY_INLINE void LoadComplex(D d, const double* values, size_t m, size_t j, V& re, V& im) {
  re = hn::LoadU(d, values + j);
  im = hn::LoadU(d, values + m + j);
}

template <typename D, typename V>
HWY_INLINE void StoreComplex(D d, double* values, size_t m, size_t j, V re, V im) {
  hn::StoreU(re, d, values + j);
  hn::StoreU(im, d, values + m + j);
}

// a = a b.
template <typename V>
HWY_INLINE void Multiply(V& a_re, V& a_im, V b_re, V b_im) {
  const V re = hn::Sub(hn::Mul(a_re, b_re), hn::Mul(a_im, b_im));
  a_im = hn::Add(hn::Mul(a_re, b_im), hn::Mul(a_im, b_re));
  a_re = re;
}

// (a, b) = (a + b, a - b).
template <typename V>
HWY_INLINE void SumAndDifference(V& a, V& b) {
  const V sum = hn::Add(a, b);
  b = hn::Sub(a, b);
  a = sum;
}

// (a, b) = Merge(a, b, root).
template <typename V>
HWY_INLINE void MergeInPlace(V& a_re, V& a_im, V& b_re, V& b_im, V root_re, V root_im) {
  Multiply(b_re, b_im, root_re, root_im);
  SumAndDifference(a_re, b_re);
  SumAndDifference(a_im, b_im);
}

// (a, b) = Split(a, b, root).
template <typename D, typename V>
HWY_INLINE void SplitInPlace(D d, V& a_re, V& a_im, V& b_re, V& b_im, V root_re, V root_im) {
  const V half = hn::Set(d, 0.5);
  root_re = hn::Mul(root_re, half);
  root_im = hn::Mul(root_im, half);
  SumAndDifference(a_re, b_re);
  SumAndDifference(a_im, b_im);
  a_re = hn::Mul(a_re, half);
  a_im = hn::Mul(a_im, half);
  const V re = hn::Add(hn::Mul(b_re, root_re), hn::Mul(b_im, root_im));
  b_im = hn::Sub(hn::Mul(b_im, root_re), hn::Mul(b_re, root_im));
  b_re = re;
}

// One pass between polynomials of m values and of 2m, in vectors of no more than m lanes.
template <bool kForward, size_t kMostLanes>
HWY_INLINE void FftPass(size_t points, size_t m, const double* HWY_RESTRICT from,
                        double* HWY_RESTRICT to) {
  const RealTagUpTo<kMostLanes> d;
  for (size_t i = 0; i < points / 2; i += hn::Lanes(d)) {
    const size_t j = i & (m - 1);
    const size_t whole = 2 * i - j;
    hn::Vec<decltype(d)> a_re, a_im, b_re, b_im;
    const auto root_re = hn::LoadU(d, kRootsReal + m + j);
    const auto root_im = hn::LoadU(d, kRootsImaginary + m + j);
    LoadComplex(d, from, points, kForward ? i : whole, a_re, a_im);
    LoadComplex(d, from, points, kForward ? points / 2 + i : whole + m, b_re, b_im);
    if constexpr (kForward) {
      MergeInPlace(a_re, a_im, b_re, b_im, root_re, root_im);
    } else {
      SplitInPlace(d, a_re, a_im, b_re, b_im, root_re, root_im);
    }
    StoreComplex(d, to, points, kForward ? whole : i, a_re, a_im);
    StoreComplex(d, to, points, kForward ? whole + m : points / 2 + i, b_re, b_im);
  }
}

template <bool kForward>
void Fft(size_t n, double* a, double* scratch) {
  const size_t points = n / 2;
  double* from = a;
  double* to = scratch;
  for (size_t rising = 1, falling = points / 2; falling > 0; rising *= 2, falling /= 2) {
    const size_t m = kForward ? rising : falling;
    if (m == 1) FftPass<kForward, 1>(points, 1, from, to);
    if (m == 2) FftPass<kForward, 2>(points, 2, from, to);
    if (m == 4) FftPass<kForward, 4>(points, 4, from, to);
    if (m >= 8) FftPass<kForward, 8>(points, m, from, to);
    std::swap(from, to);
  }
  if (from != a) std::copy_n(from, n, a);
}

// As many 32-bit integers as a vector has doubles.
inline constexpr hn::Rebind<int32_t, RealTag> kNarrowInts;

HWY_INLINE Reals LoadAsReals(const int32_t* from) {
  return hn::PromoteTo(kReals, hn::LoadU(kNarrowInts, from));
}

template <typename D>
HWY_INLINE hn::Vec<D> RoundToEven(D d, hn::Vec<D> x) {
  return hn::Sub(hn::Add(x, hn::Set(d, kRounder)), hn::Set(d, kRounder));
}

inline void Scale(size_t n, const int32_t* in, double factor, double* out) {
  for (size_t i = 0; i < n; i += hn::Lanes(kReals)) {
    hn::StoreU(hn::Mul(LoadAsReals(in + i), hn::Set(kReals, factor)), kReals, out + i);
  }
}

inline void Round(size_t n, const double* in, int32_t* out) {
  for (size_t i = 0; i < n; i += hn::Lanes(kReals)) {
    const Reals rounded = RoundToEven(kReals, hn::LoadU(kReals, in + i));
    hn::StoreU(hn::DemoteTo(kNarrowInts, rounded), kNarrowInts, out + i);
  }
}

// (z - c) b at values j onward.
HWY_INLINE void DifferenceTimes(const double* z, const double* c, const double* b, size_t m,
                                size_t j, Reals& re, Reals& im) {
  re = hn::Sub(hn::LoadU(kReals, z + j), hn::LoadU(kReals, c + j));
  im = hn::Sub(hn::LoadU(kReals, z + m + j), hn::LoadU(kReals, c + m + j));
  Multiply(re, im, hn::LoadU(kReals, b + j), hn::LoadU(kReals, b + m + j));
}

inline void Combine(size_t n, double* z, const double* c, const double* b) {
  const size_t m = n / 2;
  for (size_t j = 0; j < m; j += hn::Lanes(kReals)) {
    Reals re0, im0, re1, im1;
    DifferenceTimes(z, c, b, m, j, re0, im0);
    DifferenceTimes(z + n, c + n, b + n, m, j, re1, im1);
    StoreComplex(kReals, z, m, j, hn::Add(re0, re1), hn::Add(im0, im1));
  }
}

}  // namespace nomen::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
