#include "core/ring/ring.h"

#include "core/base/ct.h"
#include "core/fft/ntt.h"

namespace nomen {

Ring::Ring(size_t n, int32_t q, const simd::Backend& backend)
    : backend_(backend), tables_(NttPlan::For(n, q, backend).tables()) {}

NttPoly Ring::ToNtt(const Poly& a) const {
  NOMEN_CHECK(a.size() == n());
  NttPoly values(n());
  backend_.integers.ntt(tables_, a.data(), values.data());
  return values;
}

void Ring::MultiplyUnreduced(const NttPoly& a, const NttPoly& b, Poly& product) const {
  NOMEN_CHECK(a.size() == n() && b.size() == n() && product.size() == n());
  backend_.integers.convolve(tables_, a.data(), b.data(), product.data());
}

Poly Ring::Product(const Poly* c, int32_t sign, const NttPoly& a, const NttPoly& b,
                   int32_t lowest) const {
  NOMEN_CHECK(c == nullptr || c->size() == n());
  Poly result(n());
  MultiplyUnreduced(a, b, result);
  backend_.integers.reduce(tables_.modulus, n(), result.data(), sign,
                           c == nullptr ? nullptr : c->data(), lowest);
  return result;
}

Poly Ring::Multiply(const NttPoly& a, const NttPoly& b) const {
  return Product(nullptr, 1, a, b, -(q() >> 1));
}

Poly Ring::SubtractProduct(const Poly& c, const NttPoly& a, const NttPoly& b) const {
  return Product(&c, -1, a, b, -(q() >> 1));
}

// Montgomery's trick inverts all the values for the price of one. Each product below also divides
// by R = 2^32, so they are the operations of a field whose unit is R, and x inverts to R^2 / x.
std::optional<Poly> Ring::Divide(const NttPoly& a, const NttPoly& b) const {
  const auto times = [this](int32_t x, int32_t y) {
    return simd::MulMontgomery(x, y, tables_.modulus);
  };
  NttPoly inverse(n());  // At first, the product of the values before each.
  int32_t all = b[0];
  for (size_t i = 1; i < n(); ++i) {
    inverse[i] = all;
    all = times(all, b[i]);
  }
  // A key that fails this is thrown away.
  if (ct::Declassified(simd::Reduce(all, tables_.modulus) == 0)) return std::nullopt;

  int32_t rest = all;  // Becomes all^(q - 2), by Fermat's little theorem.
  for (int32_t exponent = q() - 3; exponent > 0; exponent >>= 1, all = times(all, all)) {
    if ((exponent & 1) != 0) rest = times(rest, all);
  }
  rest = times(times(rest, 1), 1);
  for (size_t i = n() - 1; i > 0; --i) {
    inverse[i] = times(inverse[i], rest);
    rest = times(rest, b[i]);
  }
  inverse[0] = rest;
  return Product(nullptr, 1, a, inverse, 0);
}

int64_t Ring::Autocorrelation(const Poly& a, size_t shift) const {
  NOMEN_CHECK(a.size() == n() && shift < n() && shift % 16 == 0);
  // The coefficients that the shift pushes past x^n come back negated.
  return backend_.integers.dot(n() - shift, a.data(), a.data() + shift) -
         backend_.integers.dot(shift, a.data(), a.data() + n() - shift);
}

}  // namespace nomen
