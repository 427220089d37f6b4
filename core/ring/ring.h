// Arithmetic in Z_q[x]/(x^n + 1) on one back end, in constant time. "Centred" results lie between
// -(q - 1)/2 and (q - 1)/2.

#ifndef NOMEN_CORE_RING_RING_H_
#define NOMEN_CORE_RING_RING_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/ring/poly.h"
#include "core/simd/kernels.h"

namespace nomen {

class Ring {
 public:
  Ring(size_t n, int32_t q, const simd::Backend& backend);

  size_t n() const { return tables_.n; }
  int32_t q() const { return tables_.modulus.q; }
  const simd::Backend& backend() const { return backend_; }

  // Takes coefficients of at most 2^23 in size.
  NttPoly ToNtt(const Poly& a) const;

  // The same, for the n coefficients that write(int32_t*) gives, with no copy of them to wipe.
  NttPoly ToNttFrom(const auto& write) const {
    NttPoly values(n());
    write(values.data());
    backend_.integers.ntt(tables_, values.data(), values.data());
    return values;
  }

  // a b, and c - a b, centred. Takes |c| <= 32 q.
  Poly Multiply(const NttPoly& a, const NttPoly& b) const;
  Poly SubtractProduct(const Poly& c, const NttPoly& a, const NttPoly& b) const;

  // a b, with coefficients of up to 160 q in size, for a caller that reduces them its own way.
  void MultiplyUnreduced(const NttPoly& a, const NttPoly& b, Poly& product) const;

  // a / b in [0, q), if b has an inverse. Only whether it has one is revealed.
  std::optional<Poly> Divide(const NttPoly& a, const NttPoly& b) const;

  // The inner product, over the integers, of a and x^shift a. The shift is a multiple of 16 below
  // n, and 0 gives the squared norm. Takes coefficients of at most 2^23 in size.
  int64_t Autocorrelation(const Poly& a, size_t shift) const;

 private:
  Poly Product(const Poly* c, int32_t sign, const NttPoly& a, const NttPoly& b,
               int32_t lowest) const;

  const simd::Backend& backend_;
  const simd::NttTables& tables_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_RING_RING_H_
