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

inline void ReduceAll(const Modulus& modulus, size_t n, int32_t* a, int32_t sign,
                      const int32_t* addend, int32_t lowest) {
  const hn::RebindToUnsigned<IntTag> unsigned_tag;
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
    const Ints near = hn::Sub(sum, hn::Mul(estimate, q));
    // As unsigned numbers, the one of these that lies in [0, q) is the smaller.
    const auto reduced =
        hn::Min(hn::BitCast(unsigned_tag, near), hn::BitCast(unsigned_tag, hn::Add(near, q)));
    hn::StoreU(hn::Add(hn::BitCast(kInts, reduced), hn::Set(kInts, lowest)), kInts, a + i);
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
  size_t count = 0;
  for (size_t i = 0; i < n; i += lanes) {
    const Ints masked = hn::And(hn::LoadU(kInts, words + i), hn::Set(kInts, (1 << 23) - 1));
    hn::StoreU(masked, kInts, words + i);
    if (HWY_LIKELY(hn::AllFalse(kInts, hn::Gt(masked, hn::Set(kInts, q - 1))))) continue;
    for (size_t j = i; j < i + lanes; ++j) {
      too_large[count] = static_cast<uint16_t>(j);
      count += words[j] >= q ? 1 : 0;
    }
  }
  return count;
}

// Counts bits in byte lanes, by a table that sits in a register, and then widens the results.
inline void Binomial(size_t n, unsigned eta, const uint8_t* bytes, int32_t* out) {
  const hn::Repartition<uint8_t, IntTag> byte_tag;
  const hn::Rebind<int8_t, IntTag> quarter_tag;
  alignas(16) uint8_t counts[16];
  for (unsigned i = 0; i < 16; ++i) counts[i] = static_cast<uint8_t>(std::popcount(i));
  const auto table = hn::LoadDup128(byte_tag, counts);
  const auto kept = hn::Set(byte_tag, static_cast<uint8_t>((1 << eta) - 1));
  // The last quarter of `out` holds them meanwhile; widening reads each before it overwrites it.
  uint8_t* narrow = reinterpret_cast<uint8_t*>(out) + 3 * n;
  for (size_t i = 0; i < n; i += hn::Lanes(byte_tag)) {
    const auto bits = hn::LoadU(byte_tag, bytes + i);
    const auto plus = hn::TableLookupBytes(table, hn::And(bits, kept));
    const auto minus = hn::TableLookupBytes(table, hn::And(hn::ShiftRight<4>(bits), kept));
    hn::StoreU(hn::Sub(plus, minus), byte_tag, narrow + i);
  }
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) {
    const auto values = hn::LoadU(quarter_tag, reinterpret_cast<const int8_t*>(narrow + i));
    hn::StoreU(hn::PromoteTo(kInts, values), kInts, out + i);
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

inline void AddMessage(size_t n, const uint8_t* message, int32_t amount, int32_t* a) {
  for (size_t first = 0; first < n; first += 32) {
    int32_t word = 0;
    std::memcpy(&word, message + first / 8 % 32, 4);
    for (size_t bit = 0; bit < 32; bit += hn::Lanes(kInts)) {
      const auto set = hn::TestBit(hn::Set(kInts, word), BitWeights(bit));
      const Ints added = hn::IfThenElseZero(set, hn::Set(kInts, amount));
      hn::StoreU(hn::Add(hn::LoadU(kInts, a + first + bit), added), kInts, a + first + bit);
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

inline void Compress(size_t n, int32_t q, unsigned bits, int32_t* a) {
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) {
    const Ints dividend = hn::Add(
        hn::ShiftLeftSame(hn::LoadU(kInts, a + i), static_cast<int>(bits)), hn::Set(kInts, q >> 1));
    const Ints estimate = hn::ShiftRight<23>(dividend);
    const Ints remainder = hn::Sub(dividend, hn::Mul(estimate, hn::Set(kInts, q)));
    const Ints short_by_one = hn::VecFromMask(kInts, hn::Gt(remainder, hn::Set(kInts, q - 1)));
    hn::StoreU(hn::And(hn::Sub(estimate, short_by_one), hn::Set(kInts, (1 << bits) - 1)), kInts,
               a + i);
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
