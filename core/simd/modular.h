// Arithmetic modulo an odd q < 2^23 on 32-bit integers, with no division and no branch. Bounds in
// this folder are in units of Q = 2^23, so an int32_t holds anything below 256 Q.

#ifndef NOMEN_CORE_SIMD_MODULAR_H_
#define NOMEN_CORE_SIMD_MODULAR_H_

#include <bit>
#include <cstddef>
#include <cstdint>

namespace nomen::simd {

static_assert(std::endian::native == std::endian::little, "kernels read bytes as words");

inline constexpr size_t kMaxDegree = 2048;

// A constant w with |w| <= q/2, and round(2^32 w / q), for Shoup's multiplication.
struct Factor {
  int32_t value;
  int32_t quotient;
};

struct Modulus {
  constexpr explicit Modulus(int32_t modulus)
      : q(modulus),
        q_inverse(InverseOf(static_cast<uint32_t>(modulus))),
        shift(static_cast<int>(std::bit_width(static_cast<uint32_t>(modulus))) - 8),
        reciprocal(static_cast<int32_t>(((int64_t{1} << (22 + shift)) + modulus / 2) / modulus)) {}

  int32_t q;
  int32_t q_inverse;   // Modulo 2^32.
  int shift;           // q >> shift has 8 bits.
  int32_t reciprocal;  // round(2^(22 + shift) / q), from 2^14 to 2^15.

 private:
  // Newton's iteration doubles the correct low bits, and an odd x is its own inverse modulo 8.
  static constexpr int32_t InverseOf(uint32_t x) {
    uint32_t inverse = x;
    for (int bits = 3; bits < 32; bits *= 2) inverse *= 2 - x * inverse;
    return static_cast<int32_t>(inverse);
  }
};

inline int32_t MulLow(int32_t a, int32_t b) { return static_cast<int32_t>(int64_t{a} * b); }
inline int32_t MulHigh(int32_t a, int32_t b) { return static_cast<int32_t>(int64_t{a} * b >> 32); }

// a w modulo q, between -q/4 and 5q/4, for any a.
inline int32_t MulShoup(int32_t a, Factor w, int32_t q) {
  return static_cast<int32_t>(static_cast<uint32_t>(MulLow(a, w.value)) -
                              static_cast<uint32_t>(MulLow(MulHigh(a, w.quotient), q)));
}

// a b / 2^32 modulo q. Takes |a|, |b| < 15 Q and gives less than Q in size.
inline int32_t MulMontgomery(int32_t a, int32_t b, const Modulus& modulus) {
  return MulHigh(a, b) - MulHigh(MulLow(MulLow(a, b), modulus.q_inverse), modulus.q);
}

// a modulo q in [0, q), for |a| < 200 q. The estimate of a/q is within 0.52 of it.
inline int32_t Reduce(int32_t a, const Modulus& modulus) {
  const int32_t estimate = ((a >> modulus.shift) * modulus.reciprocal + (1 << 21)) >> 22;
  const int32_t near = a - estimate * modulus.q;
  return near + (near >> 31 & modulus.q);
}

}  // namespace nomen::simd

#endif  // NOMEN_CORE_SIMD_MODULAR_H_
