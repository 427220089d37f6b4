// Arithmetic modulo q = 3329 in 16 bits, with no branch and no division.
//
// Each step keeps either the low or the high half of a 16-bit product, which every vector unit has
// an instruction for. So the compiler turns loops over these functions into vector code.

#ifndef NOMEN_CORE_MLKEM_FIELD_H_
#define NOMEN_CORE_MLKEM_FIELD_H_

#include <cstdint>

namespace nomen::mlkem {

inline constexpr int16_t kQ = 3329;
inline constexpr int16_t kHalfQ = (kQ - 1) / 2;

// Montgomery's R.
inline constexpr int kR = 1 << 16;

// base^exponent mod `modulus`, for constants.
consteval int Power(int base, int exponent, int modulus = kQ) {
  int64_t result = 1;
  for (int64_t square = base; exponent > 0; exponent >>= 1, square = square * square % modulus) {
    if ((exponent & 1) != 0) result = result * square % modulus;
  }
  return static_cast<int>(result);
}

constexpr int16_t Low(int value) { return static_cast<int16_t>(value); }
constexpr int16_t High(int value) { return static_cast<int16_t>(value >> 16); }

// Barrett reduction of any `a` to its residue in [-(q - 1)/2, (q - 1)/2].
constexpr int16_t Reduce(int16_t a) {
  constexpr int16_t kReciprocal = ((1 << 26) + kHalfQ) / kQ;
  const int16_t quotient = Low(Low(High(a * kReciprocal) + (1 << 9)) >> 10);
  return Low(a - quotient * kQ);
}

// Takes |a| < 8q to its residue in [0, q). Shifting the centred residue needs no mask, which a
// compiler could turn back into a branch.
constexpr int16_t Residue(int16_t a) { return Low(Reduce(Low(a - kHalfQ)) + kHalfQ); }

// q^-1 mod R, by Euler's theorem.
inline constexpr int16_t kQInverse = Low(Power(kQ, kR / 2 - 1, kR));

// a·b/R mod q, of magnitude at most |a·b|/R + q/2. That is below q if |b| ≤ q/2, for any `a`.
constexpr int16_t Montgomery(int16_t a, int16_t b) {
  // a·b - multiple·q has a low half of zero, so its high half is the difference of the high halves.
  const int16_t multiple = Low(Low(a * b) * kQInverse);
  return Low(High(a * b) - High(multiple * kQ));
}

// The b with |b| ≤ q/2 for which Montgomery(a, b) = a·value mod q.
consteval int16_t Factor(int value) { return Reduce(Low(value % kQ * kR % kQ)); }

// round(a·2^bits / q) mod 2^bits, for 0 ≤ a < q and bits ≤ 11.
constexpr int16_t Compress(int16_t a, int bits) {
  // The reciprocal exceeds 2^35/q by less than 1, and the numerator is below 2^23. So the quotient
  // is too large by less than 2^-12 < 1/q, which cannot carry it past an integer.
  constexpr uint64_t kReciprocal = (uint64_t{1} << 35) / kQ + 1;
  const auto numerator = static_cast<uint32_t>((a << bits) + kHalfQ);
  return Low(static_cast<int>(numerator * kReciprocal >> 35) & ((1 << bits) - 1));
}

// round(a·q / 2^bits), for 0 ≤ a < 2^bits.
constexpr int16_t Decompress(int16_t a, int bits) {
  return Low((a * kQ + (1 << (bits - 1))) >> bits);
}

}  // namespace nomen::mlkem

#endif  // NOMEN_CORE_MLKEM_FIELD_H_
