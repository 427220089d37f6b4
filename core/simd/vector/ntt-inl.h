// The NTT on vectors. Layers at long distances go three or two to a pass over memory. One more pass
// takes eight vectors through the three layers between them and all the layers within them; with
// fewer, the processor would wait on the long chain of multiplications.
//
// For the layers within, two vectors trade parts so that each butterfly's operands face each other.
// The forward transform never trades back, which is why its output order is its own.

// Highway includes this file once for each target.
#if defined(NOMEN_CORE_SIMD_VECTOR_NTT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NOMEN_CORE_SIMD_VECTOR_NTT_INL_H_
#undef NOMEN_CORE_SIMD_VECTOR_NTT_INL_H_
#else
#define NOMEN_CORE_SIMD_VECTOR_NTT_INL_H_
#endif

#include <bit>

#include "core/simd/vector/modular-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nomen::simd::HWY_NAMESPACE {

// Trade<d> brings coefficients at distance d face to face, once those at 2d have been.
template <size_t kDistance>
HWY_INLINE void Trade(Ints& a, Ints& b) {
  const Ints old_a = a;
  if constexpr (kDistance == 1) {
#if HWY_TARGET == HWY_AVX2
    // One instruction each, which Highway does not offer.
    const __m256 x = _mm256_castsi256_ps(a.raw);
    const __m256 y = _mm256_castsi256_ps(b.raw);
    a = Ints{_mm256_castps_si256(_mm256_shuffle_ps(x, y, _MM_SHUFFLE(2, 0, 2, 0)))};
    b = Ints{_mm256_castps_si256(_mm256_shuffle_ps(x, y, _MM_SHUFFLE(3, 1, 3, 1)))};
#else
    a = hn::OddEven(hn::DupEven(b), old_a);
    b = hn::OddEven(b, hn::DupOdd(old_a));
#endif
  } else if constexpr (kDistance == 2) {
    const hn::RepartitionToWide<IntTag> wide;
    a = hn::BitCast(kInts,
                    hn::InterleaveLower(wide, hn::BitCast(wide, old_a), hn::BitCast(wide, b)));
    b = hn::BitCast(kInts,
                    hn::InterleaveUpper(wide, hn::BitCast(wide, old_a), hn::BitCast(wide, b)));
  } else if (2 * kDistance == hn::Lanes(kInts)) {
    a = hn::ConcatLowerLower(kInts, b, old_a);
    b = hn::ConcatUpperUpper(kInts, b, old_a);
  } else {
    a = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), old_a);
    b = hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(old_a));
  }
}

// Every trade but one is its own inverse.
template <size_t kDistance>
HWY_INLINE void TradeBack(Ints& a, Ints& b) {
  if constexpr (kDistance == 1 && HWY_TARGET == HWY_AVX2) {
    const Ints old_a = a;
    a = hn::InterleaveLower(kInts, old_a, b);
    b = hn::InterleaveUpper(kInts, old_a, b);
  } else {
    Trade<kDistance>(a, b);
  }
}

template <size_t kDistance>
HWY_INLINE void RecordLayer(Ints& a, Ints& b, NttLayout& layout, size_t& layer) {
  if (kDistance >= hn::Lanes(kInts)) return;
  Trade<kDistance>(a, b);
  hn::StoreU(a, kInts, layout.first_operand[layer++]);
}

// Finds where the trades put each coefficient by making them on the coefficients' numbers.
inline NttLayout Layout() {
  const size_t lanes = hn::Lanes(kInts);
  NttLayout layout = {.lanes = lanes, .scaling_distance = 4 * lanes, .first_operand = {}};
  Ints a = hn::Iota(kInts, 0);
  Ints b = hn::Iota(kInts, static_cast<int32_t>(lanes));
  size_t layer = 0;
  RecordLayer<8>(a, b, layout, layer);
  RecordLayer<4>(a, b, layout, layer);
  RecordLayer<2>(a, b, layout, layer);
  RecordLayer<1>(a, b, layout, layer);
  return layout;
}

// Keeps the compiler from moving the work on `a` down to where it is used.
HWY_INLINE Ints Now(Ints a) {
#if HWY_ARCH_X86 && !HWY_COMPILER_CLANG
  asm volatile("" : "+v"(a.raw));
#endif
  return a;
}

// (a, b) = (a + b, a - b), for each pair.
HWY_INLINE void Cross(Ints& a, Ints& b, auto&... others) {
  const Ints difference = hn::Sub(a, b);
  a = hn::Add(a, b);
  b = difference;
  if constexpr (sizeof...(others) > 0) Cross(others...);
}

// Four butterflies, a stage at a time: one after another, each would fill the processor's queue
// with instructions that wait.
template <bool kForward, typename W>
HWY_INLINE void Butterflies(Ints& a0, Ints& b0, const W& w0, Ints& a1, Ints& b1, const W& w1,
                            Ints& a2, Ints& b2, const W& w2, Ints& a3, Ints& b3, const W& w3,
                            Ints q) {
  if constexpr (!kForward) Cross(a0, b0, a1, b1, a2, b2, a3, b3);
  const Ints k0 = Now(Quotient(b0, w0));
  const Ints k1 = Now(Quotient(b1, w1));
  const Ints k2 = Now(Quotient(b2, w2));
  const Ints k3 = Now(Quotient(b3, w3));
  b0 = Now(Remainder(b0, w0, k0, q));
  b1 = Now(Remainder(b1, w1, k1, q));
  b2 = Now(Remainder(b2, w2, k2, q));
  b3 = Now(Remainder(b3, w3, k3, q));
  if constexpr (kForward) Cross(a0, b0, a1, b1, a2, b2, a3, b3);
}

// Two layers on each of two sets of four vectors, where w[j] and w[k] are their twiddles at the
// longer distance.
template <bool kForward>
HWY_INLINE void TwoLayers(Ints& v0, Ints& v1, Ints& v2, Ints& v3, Ints& v4, Ints& v5, Ints& v6,
                          Ints& v7, const Factor* w, size_t j, size_t k, Ints q) {
  const auto longer = [&]() HWY_ATTR {
    Butterflies<kForward>(v0, v2, w[j], v1, v3, w[j], v4, v6, w[k], v5, v7, w[k], q);
  };
  if constexpr (kForward) longer();
  Butterflies<kForward>(v0, v1, w[2 * j], v2, v3, w[2 * j + 1], v4, v5, w[2 * k], v6, v7,
                        w[2 * k + 1], q);
  if constexpr (!kForward) longer();
}

template <bool kForward>
HWY_INLINE void ThreeLayers(Ints& v0, Ints& v1, Ints& v2, Ints& v3, Ints& v4, Ints& v5, Ints& v6,
                            Ints& v7, const Factor* w, size_t k, Ints q) {
  if constexpr (!kForward) TwoLayers<false>(v0, v1, v2, v3, v4, v5, v6, v7, w, 2 * k, 2 * k + 1, q);
  Butterflies<kForward>(v0, v4, w[k], v1, v5, w[k], v2, v6, w[k], v3, v7, w[k], q);
  if constexpr (kForward) TwoLayers<true>(v0, v1, v2, v3, v4, v5, v6, v7, w, 2 * k, 2 * k + 1, q);
}

HWY_INLINE void LoadEach(const int32_t* from, size_t step, auto&... vectors) {
  ((vectors = hn::LoadU(kInts, from), from += step), ...);
}

HWY_INLINE void StoreEach(int32_t* to, size_t step, auto... vectors) {
  ((hn::StoreU(vectors, kInts, to), to += step), ...);
}

// The two or three layers within each of `blocks` blocks of `size` coefficients.
template <bool kForward, size_t kLayers>
HWY_INLINE void Pass(const Factor* HWY_RESTRICT w, size_t blocks, size_t size, const int32_t* in,
                     int32_t* out, Ints q) {
  const size_t lanes = hn::Lanes(kInts);
  const size_t step = size >> kLayers;
  for (size_t k = blocks; k < 2 * blocks; ++k, in += size, out += size) {
    for (size_t i = 0; i < step; i += kLayers == 2 ? 2 * lanes : lanes) {
      Ints v0, v1, v2, v3, v4, v5, v6, v7;
      if constexpr (kLayers == 2) {
        LoadEach(in + i, step, v0, v1, v2, v3);
        LoadEach(in + i + lanes, step, v4, v5, v6, v7);
        TwoLayers<kForward>(v0, v1, v2, v3, v4, v5, v6, v7, w, k, k, q);
        StoreEach(out + i, step, v0, v1, v2, v3);
        StoreEach(out + i + lanes, step, v4, v5, v6, v7);
      } else {
        LoadEach(in + i, step, v0, v1, v2, v3, v4, v5, v6, v7);
        ThreeLayers<kForward>(v0, v1, v2, v3, v4, v5, v6, v7, w, k, q);
        StoreEach(out + i, step, v0, v1, v2, v3, v4, v5, v6, v7);
      }
    }
  }
}

// Splits 2 to 6 layers into passes of three and two.
HWY_INLINE size_t LayersInNextPass(size_t left) { return left == 2 || left == 4 ? 2 : 3; }

HWY_INLINE size_t Log2(size_t power) { return static_cast<size_t>(std::countr_zero(power)); }

// The words of Twiddles::by_lane for one pair of vectors.
HWY_INLINE size_t WordsPerPair() { return 2 * hn::Lanes(kInts) * Log2(hn::Lanes(kInts)); }

template <bool kForward, size_t kDistance>
HWY_INLINE void TradeEach(Ints& a, Ints& b, auto&... others) {
  if constexpr (kForward) {
    Trade<kDistance>(a, b);
  } else {
    TradeBack<kDistance>(a, b);
  }
  if constexpr (sizeof...(others) > 0) TradeEach<kForward, kDistance>(others...);
}

// One layer within vectors.
template <bool kForward, size_t kDistance>
HWY_INLINE void LaneLayer(const int32_t* by_lane, Ints q, Ints& v0, Ints& v1, Ints& v2, Ints& v3,
                          Ints& v4, Ints& v5, Ints& v6, Ints& v7) {
  const size_t lanes = hn::Lanes(kInts);
  if (kDistance >= lanes) return;
  const auto w = [&](size_t pair) HWY_ATTR {
    const size_t layer = Log2(lanes) - Log2(2 * kDistance);
    return LaneFactors<kDistance != 1>{by_lane + pair * WordsPerPair() + layer * 2 * lanes};
  };
  if constexpr (kForward) TradeEach<true, kDistance>(v0, v1, v2, v3, v4, v5, v6, v7);
  Butterflies<kForward>(v0, v1, w(0), v2, v3, w(1), v4, v5, w(2), v6, v7, w(3), q);
  if constexpr (!kForward) TradeEach<false, kDistance>(v0, v1, v2, v3, v4, v5, v6, v7);
}

template <bool kForward>
HWY_INLINE void LaneLayers(const int32_t* by_lane, Ints q, auto&... vectors) {
  LaneLayer<kForward, kForward ? 8 : 1>(by_lane, q, vectors...);
  LaneLayer<kForward, kForward ? 4 : 2>(by_lane, q, vectors...);
  LaneLayer<kForward, kForward ? 2 : 4>(by_lane, q, vectors...);
  LaneLayer<kForward, kForward ? 1 : 8>(by_lane, q, vectors...);
}

inline void Ntt(const NttTables& tables, const int32_t* in, int32_t* out) {
  const size_t lanes = hn::Lanes(kInts);
  const Ints q = hn::Set(kInts, tables.modulus.q);
  const Factor* w = tables.forward.by_block;
  size_t blocks = 1;
  for (size_t size = tables.n; size > 8 * lanes; in = out) {
    const size_t layers = LayersInNextPass(Log2(size) - Log2(8 * lanes));
    if (layers == 2) Pass<true, 2>(w, blocks, size, in, out, q);
    if (layers == 3) Pass<true, 3>(w, blocks, size, in, out, q);
    blocks <<= layers;
    size >>= layers;
  }
  const int32_t* by_lane = tables.forward.by_lane;
  for (size_t k = blocks; k < 2 * blocks; ++k, out += 8 * lanes, by_lane += 4 * WordsPerPair()) {
    Ints v0, v1, v2, v3, v4, v5, v6, v7;
    LoadEach(out, lanes, v0, v1, v2, v3, v4, v5, v6, v7);
    ThreeLayers<true>(v0, v1, v2, v3, v4, v5, v6, v7, w, k, q);
    LaneLayers<true>(by_lane, q, v0, v1, v2, v3, v4, v5, v6, v7);
    StoreEach(out, lanes, v0, v1, v2, v3, v4, v5, v6, v7);
  }
}

// Sums double at each layer: from Q to at most 128 Q in the first pass, whose scaling leaves 1.25
// q, and from there to at most 80 q in the other six.
inline void Convolve(const NttTables& tables, const int32_t* x, const int32_t* y, int32_t* out) {
  const size_t lanes = hn::Lanes(kInts);
  const Ints q = hn::Set(kInts, tables.modulus.q);
  const Ints q_inverse = hn::Set(kInts, tables.modulus.q_inverse);
  for (size_t i = 0; i < tables.n; i += lanes) {
    hn::StoreU(MulMontgomery(hn::LoadU(kInts, x + i), hn::LoadU(kInts, y + i), q, q_inverse), kInts,
               out + i);
  }
  const Factor* w = tables.inverse.by_block;
  const int32_t* by_lane = tables.inverse.by_lane;
  size_t blocks = tables.n >> Log2(8 * lanes);
  int32_t* block = out;
  for (size_t k = blocks; k < 2 * blocks; ++k, block += 8 * lanes, by_lane += 4 * WordsPerPair()) {
    Ints v0, v1, v2, v3, v4, v5, v6, v7;
    LoadEach(block, lanes, v0, v1, v2, v3, v4, v5, v6, v7);
    LaneLayers<false>(by_lane, q, v0, v1, v2, v3, v4, v5, v6, v7);
    ThreeLayers<false>(v0, v1, v2, v3, v4, v5, v6, v7, w, k, q);
    StoreEach(block, lanes, MulShoup(v0, tables.scale, q), MulShoup(v1, tables.scale, q),
              MulShoup(v2, tables.scale, q), MulShoup(v3, tables.scale, q), v4, v5, v6, v7);
  }
  for (size_t size = 8 * lanes; blocks > 1;) {
    const size_t layers = LayersInNextPass(Log2(blocks));
    blocks >>= layers;
    size <<= layers;
    if (layers == 2) Pass<false, 2>(w, blocks, size, out, out, q);
    if (layers == 3) Pass<false, 3>(w, blocks, size, out, out, q);
  }
}

}  // namespace nomen::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
