// Shamir's secret sharing, byte by byte over the field of AES. No branch or address depends on a
// secret.

#ifndef NOMEN_SEAL_SHAMIR_H_
#define NOMEN_SEAL_SHAMIR_H_

#include <cstdint>
#include <span>

#include "core/base/secret.h"

namespace nomen::seal {

// The value at `x` of the polynomial with these coefficients, the constant one first.
SecretKey Evaluate(std::span<const SecretKey> coefficients, uint8_t x);

struct Point {
  uint8_t x;
  SecretKey y;
};

// The value at 0 of the polynomial of least degree through the points. No two may share an x.
SecretKey Interpolate(std::span<const Point> points);

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_SHAMIR_H_
