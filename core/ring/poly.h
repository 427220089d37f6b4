// Elements of Z[x]/(x^n + 1). They live on the stack, since an allocation would show in the cost of
// an encapsulation, and they wipe themselves, since most are secret.

#ifndef NOMEN_CORE_RING_POLY_H_
#define NOMEN_CORE_RING_POLY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/check.h"
#include "core/base/secret.h"
#include "core/simd/modular.h"

namespace nomen {

template <typename Domain>
class PolyIn {
 public:
  // Leaves the contents for the caller to write.
  explicit PolyIn(size_t n) : n_(n) { NOMEN_CHECK(n <= simd::kMaxDegree); }
  PolyIn(const PolyIn& other) : n_(other.n_) { std::copy_n(other.values_, n_, values_); }
  PolyIn& operator=(const PolyIn& other) {
    NOMEN_CHECK(n_ == other.n_);
    if (this != &other) std::copy_n(other.values_, n_, values_);
    return *this;
  }
  ~PolyIn() { Wipe(values_, n_ * sizeof(int32_t)); }

  size_t size() const { return n_; }
  int32_t* data() { return values_; }
  const int32_t* data() const { return values_; }
  int32_t* begin() { return values_; }
  int32_t* end() { return values_ + n_; }
  const int32_t* begin() const { return values_; }
  const int32_t* end() const { return values_ + n_; }
  int32_t& operator[](size_t i) { return values_[i]; }
  int32_t operator[](size_t i) const { return values_[i]; }

 private:
  alignas(64) int32_t values_[simd::kMaxDegree];
  size_t n_;
};

// Coefficients, from the constant term up.
using Poly = PolyIn<struct CoefficientDomain>;

// Values in the order of one Ring's back end. Only that Ring can make sense of them.
using NttPoly = PolyIn<struct NttDomain>;

}  // namespace nomen

#endif  // NOMEN_CORE_RING_POLY_H_
