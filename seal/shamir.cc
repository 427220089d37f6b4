#include "seal/shamir.h"

#include <cstddef>

#include "core/base/ct.h"

namespace nomen::seal {
namespace {

constexpr uint32_t kModulus = 0x11b;  // x^8 + x^4 + x^3 + x + 1.

uint8_t Multiply(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (int bit = 0; bit < 8; ++bit) {
    product ^= (0 - ct::Opaque(b >> bit & 1)) & a;
    a = a << 1 ^ ((0 - ct::Opaque(a >> 7)) & kModulus);
  }
  return static_cast<uint8_t>(product);
}

// a^254 = a^2 a^4 ... a^128, as the group has 255 elements.
uint8_t Inverse(uint8_t a) {
  uint8_t inverse = 1;
  for (int i = 0; i < 7; ++i) {
    a = Multiply(a, a);
    inverse = Multiply(inverse, a);
  }
  return inverse;
}

void AddMultiple(uint8_t factor, const SecretKey& term, SecretKey& sum) {
  for (size_t i = 0; i < SecretKey::kSize; ++i) {
    sum.ExposeForWriting()[i] ^= Multiply(term.Expose()[i], factor);
  }
}

}  // namespace

SecretKey Evaluate(std::span<const SecretKey> coefficients, uint8_t x) {
  SecretKey sum;
  uint8_t power = 1;
  for (const SecretKey& coefficient : coefficients) {
    AddMultiple(power, coefficient, sum);
    power = Multiply(power, x);
  }
  return sum;
}

// Lagrange: point i weighs the product of x_j / (x_j - x_i) over the other points.
SecretKey Interpolate(std::span<const Point> points) {
  SecretKey sum;
  for (const Point& point : points) {
    uint8_t above = 1;
    uint8_t below = 1;
    for (const Point& other : points) {
      if (&other == &point) continue;
      above = Multiply(above, other.x);
      below = Multiply(below, uint32_t{other.x} ^ point.x);
    }
    AddMultiple(Multiply(above, Inverse(below)), point.y, sum);
  }
  return sum;
}

}  // namespace nomen::seal
