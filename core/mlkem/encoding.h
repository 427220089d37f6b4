// Polynomials as bytes (FIPS 203, section 4.2.1). All but IsReduced run in constant time.

#ifndef NOMEN_CORE_MLKEM_ENCODING_H_
#define NOMEN_CORE_MLKEM_ENCODING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/base/check.h"
#include "core/base/ct.h"
#include "core/mlkem/field.h"
#include "core/mlkem/poly.h"
#include "nomen/bytes.h"

namespace nomen::mlkem {

inline constexpr int kExactBits = 12;

constexpr size_t PackedSize(int bits) { return kN / 8 * static_cast<size_t>(bits); }

// ByteEncode, of values in [0, 2^bits). Eight values fill whole bytes, so the compiler can unroll
// each group into fixed shifts.
template <int bits>
void Pack(const Coefficients& values, MutableBytes out) {
  NOMEN_CHECK(out.size() == PackedSize(bits));
  size_t written = 0;
  for (size_t group = 0; group < kN; group += 8) {
    uint32_t pending = 0;
    int count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      pending |= static_cast<uint32_t>(values[group + i]) << count;
      for (count += bits; count >= 8; count -= 8, pending >>= 8) {
        out[written++] = static_cast<uint8_t>(pending);
      }
    }
  }
}

// ByteDecode, without its reduction.
template <int bits>
Coefficients Unpack(ByteView in) {
  NOMEN_CHECK(in.size() == PackedSize(bits));
  // A compiler that knows a value to be a single bit may branch on it instead of multiplying.
  const uint32_t mask = ct::Opaque((uint32_t{1} << bits) - 1);
  Coefficients values;
  size_t read = 0;
  for (size_t group = 0; group < kN; group += 8) {
    uint32_t pending = 0;
    int count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      for (; count < bits; count += 8) pending |= uint32_t{in[read++]} << count;
      values[group + i] = static_cast<int16_t>(pending & mask);
      pending >>= bits;
      count -= bits;
    }
  }
  return values;
}

inline void EncodeExact(const NttPoly& a, MutableBytes out) {
  Coefficients values = ToStandardOrder(a);
  for (int16_t& value : values) value = Residue(value);
  Pack<kExactBits>(values, out);
}

inline NttPoly DecodeExact(ByteView in) {
  Coefficients values = Unpack<kExactBits>(in);
  for (int16_t& value : values) value = Reduce(value);
  return FromStandardOrder(values);
}

// Whether EncodeExact could have written these public bytes.
inline bool IsReduced(ByteView in) { return std::ranges::max(Unpack<kExactBits>(in)) < kQ; }

template <int bits>
void EncodeCompressed(const Poly& a, MutableBytes out) {
  Coefficients values;
  for (size_t i = 0; i < kN; ++i) values[i] = Compress(Residue(a[i]), bits);
  Pack<bits>(values, out);
}

template <int bits>
Poly DecodeCompressed(ByteView in) {
  const Coefficients values = Unpack<bits>(in);
  Poly a;
  for (size_t i = 0; i < kN; ++i) a[i] = Decompress(values[i], bits);
  return a;
}

}  // namespace nomen::mlkem

#endif  // NOMEN_CORE_MLKEM_ENCODING_H_
