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
  if constexpr (kDistance <= 2) {
    a = hn::InterleaveLower(kInts, old_a, b);
    b = hn::InterleaveUpper(kInts, old_a, b);
  } else if (2 * kDistance == hn::Lanes(kInts)) {
    a = hn::ConcatLowerLower(kInts, b, old_a);
    b = hn::ConcatUpperUpper(kInts, b, old_a);
  } else {
    a = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), old_a);
    b = hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(old_a));
  }
}

template <size_t kDistance>
HWY_INLINE void TradeBack(Ints& a, Ints& b) {
  if constexpr (kDistance > 2) {
    Trade<kDistance>(a, b);
  } else {
#if HWY_ARCH_X86
    // One instruction each, which Highway does not offer within blocks.
    const hn::RebindToFloat<IntTag> floats;
    const auto x = hn::BitCast(floats, a).raw;
    const auto y = hn::BitCast(floats, b).raw;
    using Floats = hn::Vec<decltype(floats)>;
#if HWY_TARGET == HWY_AVX2
    a = hn::BitCast(kInts, Floats{_mm256_shuffle_ps(x, y, _MM_SHUFFLE(2, 0, 2, 0))});
    b = hn::BitCast(kInts, Floats{_mm256_shuffle_ps(x, y, _MM_SHUFFLE(3, 1, 3, 1))});
#else
    a = hn::BitCast(kInts, Floats{_mm512_shuffle_ps(x, y, _MM_SHUFFLE(2, 0, 2, 0))});
    b = hn::BitCast(kInts, Floats{_mm512_shuffle_ps(x, y, _MM_SHUFFLE(3, 1, 3, 1))});
#endif
#else
    if (hn::Lanes(kInts) == 4) {
      const Ints old_a = a;
      a = hn::ConcatEven(kInts, b, old_a);
      b = hn::ConcatOdd(kInts, b, old_a);
    } else {
      // Interleaving rotates three bits of a coefficient's place, so three times is not at all.
      Trade<kDistance>(a, b);
      Trade<kDistance>(a, b);
    }
#endif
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

template <bool kForward>
HWY_INLINE void Butterfly(Ints& a, Ints& b, const auto& twiddle, Ints q) {
  if constexpr (kForward) {
    const Ints turned = MulShoup(b, twiddle, q);
    b = hn::Sub(a, turned);
    a = hn::Add(a, turned);
  } else {
    const Ints difference = hn::Sub(a, b);
    a = hn::Add(a, b);
    b = MulShoup(difference, twiddle, q);
  }
}

// Two layers on four vectors, where w[k] is the twiddle at the longer distance.
template <bool kForward>
HWY_INLINE void TwoLayers(Ints& a, Ints& b, Ints& c, Ints& d, const Factor* w, size_t k, Ints q) {
  if constexpr (kForward) {
    Butterfly<true>(a, c, w[k], q);
    Butterfly<true>(b, d, w[k], q);
  }
  Butterfly<kForward>(a, b, w[2 * k], q);
  Butterfly<kForward>(c, d, w[2 * k + 1], q);
  if constexpr (!kForward) {
    Butterfly<false>(a, c, w[k], q);
    Butterfly<false>(b, d, w[k], q);
  }
}

template <bool kForward>
HWY_INLINE void ThreeLayers(Ints& v0, Ints& v1, Ints& v2, Ints& v3, Ints& v4, Ints& v5, Ints& v6,
                            Ints& v7, const Factor* w, size_t k, Ints q) {
  if constexpr (!kForward) {
    TwoLayers<false>(v0, v1, v2, v3, w, 2 * k, q);
    TwoLayers<false>(v4, v5, v6, v7, w, 2 * k + 1, q);
  }
  Butterfly<kForward>(v0, v4, w[k], q);
  Butterfly<kForward>(v1, v5, w[k], q);
  Butterfly<kForward>(v2, v6, w[k], q);
  Butterfly<kForward>(v3, v7, w[k], q);
  if constexpr (kForward) {
    TwoLayers<true>(v0, v1, v2, v3, w, 2 * k, q);
    TwoLayers<true>(v4, v5, v6, v7, w, 2 * k + 1, q);
  }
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
  const size_t step = size >> kLayers;
  for (size_t k = blocks; k < 2 * blocks; ++k, in += size, out += size) {
    for (size_t i = 0; i < step; i += hn::Lanes(kInts)) {
      Ints v0, v1, v2, v3;
      if constexpr (kLayers == 2) {
        LoadEach(in + i, step, v0, v1, v2, v3);
        TwoLayers<kForward>(v0, v1, v2, v3, w, k, q);
        StoreEach(out + i, step, v0, v1, v2, v3);
      } else {
        Ints v4, v5, v6, v7;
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

// One layer within vectors, on any number of pairs.
template <bool kForward, size_t kDistance>
HWY_INLINE void LaneLayer(const int32_t* by_lane, Ints q, Ints& a, Ints& b, auto&... others) {
  const size_t lanes = hn::Lanes(kInts);
  if (kDistance >= lanes) return;
  if constexpr (kForward) Trade<kDistance>(a, b);
  Butterfly<kForward>(a, b, by_lane + 2 * lanes * (Log2(lanes) - Log2(2 * kDistance)), q);
  if constexpr (!kForward) TradeBack<kDistance>(a, b);
  if constexpr (sizeof...(others) > 0) {
    LaneLayer<kForward, kDistance>(by_lane + WordsPerPair(), q, others...);
  }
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
