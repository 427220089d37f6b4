// The integer kernels that treat each coefficient alone.

// Highway includes this file once for each target.
#if defined(NOMEN_CORE_SIMD_VECTOR_COEFFICIENTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NOMEN_CORE_SIMD_VECTOR_COEFFICIENTS_INL_H_
#undef NOMEN_CORE_SIMD_VECTOR_COEFFICIENTS_INL_H_
#else
#define NOMEN_CORE_SIMD_VECTOR_COEFFICIENTS_INL_H_
#endif

#include <array>
#include <bit>
#include <cstring>

#include "core/simd/vector/modular-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nomen::simd::HWY_NAMESPACE {

// For |a| < q. As unsigned numbers, whichever of a and a + q lies in [0, q) is the smaller.
HWY_INLINE Ints MakeNonNegative(Ints a, Ints q) {
  const hn::RebindToUnsigned<IntTag> tag;
  return hn::BitCast(kInts, hn::Min(hn::BitCast(tag, a), hn::BitCast(tag, hn::Add(a, q))));
}

inline void ReduceAll(const Modulus& modulus, size_t n, int32_t* a, int32_t sign,
                      const int32_t* addend, int32_t lowest) {
  const Ints q = hn::Set(kInts, modulus.q);
  const Ints reciprocal = hn::Set(kInts, modulus.reciprocal);
  const Ints shift = hn::Set(kInts, modulus.shift);
  const Ints flip = hn::Set(kInts, sign >> 1);  // sign * a = (a ^ flip) - flip.
  const Ints offset = hn::Set(kInts, (sign >> 1) + lowest);
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) {
    Ints sum = hn::Sub(hn::Xor(hn::LoadU(kInts, a + i), flip), offset);
    if (addend != nullptr) sum = hn::Add(sum, hn::LoadU(kInts, addend + i));
    const Ints scaled = hn::Mul(hn::Shr(sum, shift), reciprocal);
    const Ints estimate = hn::ShiftRight<22>(hn::Add(scaled, hn::Set(kInts, 1 << 21)));
    const Ints reduced = MakeNonNegative(hn::Sub(sum, hn::Mul(estimate, q)), q);
    hn::StoreU(hn::Add(reduced, hn::Set(kInts, lowest)), kInts, a + i);
  }
}

inline int64_t Dot(size_t count, const int32_t* a, const int32_t* b) {
  const hn::RepartitionToWide<IntTag> wide;
  auto sum = hn::Zero(wide);
  for (size_t i = 0; i < count; i += hn::Lanes(kInts)) {
    const Ints x = hn::LoadU(kInts, a + i);
    const Ints y = hn::LoadU(kInts, b + i);
    sum = hn::Add(sum, hn::Add(hn::MulEven(x, y), hn::MulEven(hn::DupOdd(x), hn::DupOdd(y))));
  }
  return hn::GetLane(hn::SumOfLanes(wide, sum));
}

inline size_t MaskWords(size_t n, int32_t q, int32_t* words, uint16_t* too_large) {
  const size_t lanes = hn::Lanes(kInts);
  const Ints mask = hn::Set(kInts, (1 << 23) - 1);
  size_t count = 0;
  for (size_t i = 0; i < n; i += 2 * lanes) {
    const Ints first = hn::And(hn::LoadU(kInts, words + i), mask);
    const Ints second = hn::And(hn::LoadU(kInts, words + i + lanes), mask);
    hn::StoreU(first, kInts, words + i);
    hn::StoreU(second, kInts, words + i + lanes);
    if (HWY_LIKELY(hn::AllFalse(kInts, hn::Gt(hn::Max(first, second), hn::Set(kInts, q - 1)))))
      continue;
    for (size_t j = i; j < i + 2 * lanes; ++j) {
      too_large[count] = static_cast<uint16_t>(j);
      count += words[j] >= q ? 1 : 0;
    }
  }
  return count;
}

// Counts bits by a table that sits in a register.
inline void Binomial(size_t count, unsigned eta, int8_t* bytes) {
  const hn::Repartition<int8_t, IntTag> byte_tag;
  alignas(16) int8_t ones[16];
  for (unsigned i = 0; i < 16; ++i) ones[i] = static_cast<int8_t>(std::popcount(i));
  const auto table = hn::LoadDup128(byte_tag, ones);
  const auto kept = hn::Set(byte_tag, static_cast<int8_t>((1 << eta) - 1));
  const hn::Repartition<uint16_t, IntTag> shifting_tag;  // x86 has no shift of bytes.
  for (size_t i = 0; i < count; i += hn::Lanes(byte_tag)) {
    const auto low = hn::LoadU(byte_tag, bytes + i);
    const auto high = hn::BitCast(byte_tag, hn::ShiftRight<4>(hn::BitCast(shifting_tag, low)));
    hn::StoreU(hn::Sub(hn::TableLookupBytes(table, hn::And(low, kept)),
                       hn::TableLookupBytes(table, hn::And(high, kept))),
               byte_tag, bytes + i);
  }
}

HWY_INLINE Ints LoadWidened(const int8_t* from) {
  return hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<int8_t, IntTag>(), from));
}

inline void Widen(size_t n, const int8_t* in, int32_t* out) {
  HWY_UNROLL(4)
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) hn::StoreU(LoadWidened(in + i), kInts, out + i);
}

inline void AddNoise(size_t n, int32_t modulus, const int8_t* noise, int32_t* a) {
  const Ints q = hn::Set(kInts, modulus);
  HWY_UNROLL(2)
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) {
    const Ints sum = hn::Add(hn::LoadU(kInts, a + i), LoadWidened(noise + i));
    const Ints estimate = hn::ShiftRight<23>(hn::Add(sum, hn::Set(kInts, 1 << 22)));
    hn::StoreU(MakeNonNegative(hn::Sub(sum, hn::Mul(estimate, q)), q), kInts, a + i);
  }
}

// 2^first, 2^(first + 1) and so on.
HWY_INLINE Ints BitWeights(size_t first) {
  static constexpr auto kWeights = [] {
    std::array<int32_t, 32> weights{};
    for (size_t i = 0; i < 32; ++i) weights[i] = static_cast<int32_t>(1U << i);
    return weights;
  }();
  return hn::LoadU(kInts, &kWeights[first]);
}

inline void Conceal(size_t n, int32_t modulus, unsigned bits, const int8_t* noise,
                    const uint8_t* message, int32_t* a) {
  const Ints q = hn::Set(kInts, modulus);
  const Ints half = hn::Set(kInts, modulus >> 1);
  const Ints shift = hn::Set(kInts, static_cast<int32_t>(bits));
  const Ints rounding = hn::Set(kInts, (modulus << bits) + (modulus >> 1));
  for (size_t first = 0; first < n; first += 32) {
    int32_t word = 0;
    std::memcpy(&word, message + first / 8 % 32, 4);
    for (size_t bit = 0; bit < 32; bit += hn::Lanes(kInts)) {
      const auto set = hn::TestBit(hn::Set(kInts, word), BitWeights(bit));
      const Ints sum =
          hn::Add(hn::Add(hn::LoadU(kInts, a + first + bit), LoadWidened(noise + first + bit)),
                  hn::IfThenElseZero(set, half));
      // Between -q/6 and 7q/6. That is enough, since a multiple of q drops out at the end, and
      // `rounding` adds one to keep the dividend positive.
      const Ints near = hn::Sub(sum, hn::Mul(hn::ShiftRight<23>(sum), q));
      const Ints dividend = hn::Add(hn::Shl(near, shift), rounding);
      const Ints estimate = hn::ShiftRight<23>(dividend);
      const Ints remainder = hn::Sub(dividend, hn::Mul(estimate, q));
      const Ints short_by_one =
          hn::VecFromMask(kInts, hn::Gt(remainder, hn::Set(kInts, modulus - 1)));
      hn::StoreU(hn::And(hn::Sub(estimate, short_by_one), hn::Set(kInts, (1 << bits) - 1)), kInts,
                 a + first + bit);
    }
  }
}

inline void ReadMessage(size_t n, const int32_t* a, int32_t threshold, uint8_t* message) {
  for (size_t first = 0; first < 256; first += 32) {
    Ints bits = hn::Zero(kInts);
    for (size_t bit = 0; bit < 32; bit += hn::Lanes(kInts)) {
      Ints sum = hn::Zero(kInts);
      for (size_t i = first + bit; i < n; i += 512) {
        sum = hn::Add(
            sum, hn::Add(hn::Abs(hn::LoadU(kInts, a + i)), hn::Abs(hn::LoadU(kInts, a + i + 256))));
      }
      const auto set = hn::Gt(sum, hn::Set(kInts, threshold));
      bits = hn::Or(bits, hn::IfThenElseZero(set, BitWeights(bit)));
    }
    const int32_t word = hn::GetLane(hn::SumOfLanes(kInts, bits));  // No two lanes share a bit.
    std::memcpy(message + first / 8, &word, 4);
  }
}

inline void Decompress(size_t n, int32_t q, unsigned bits, int32_t* a) {
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) {
    const Ints scaled = hn::Add(hn::Mul(hn::LoadU(kInts, a + i), hn::Set(kInts, q)),
                                hn::Set(kInts, 1 << (bits - 1)));
    hn::StoreU(hn::ShiftRightSame(scaled, static_cast<int>(bits)), kInts, a + i);
  }
}

}  // namespace nomen::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
