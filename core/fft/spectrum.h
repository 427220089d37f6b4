// A real polynomial as its values at complex roots of x^n + 1, where products are taken value by
// value. This is for work done once per key; sampling calls the kernels directly.

#ifndef NOMEN_CORE_FFT_SPECTRUM_H_
#define NOMEN_CORE_FFT_SPECTRUM_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/simd/backend.h"
#include "core/simd/complex.h"

namespace nomen {

class Spectrum {
 public:
  // The degree is a power of two, at least 2.
  Spectrum(WipedVector<double> coefficients, const simd::Backend& backend);
  Spectrum(std::span<const int32_t> coefficients, const simd::Backend& backend);

  // Half the degree: the other values are the conjugates of these.
  size_t size() const { return values_.size() / 2; }

  simd::Complex operator[](size_t j) const { return simd::Get(values_.data(), size(), j); }
  void Set(size_t j, simd::Complex value) { simd::Put(values_.data(), size(), j, value); }

  // In the kernels' layout.
  std::span<const double> values() const { return values_; }

  WipedVector<double> Coefficients() const;

 private:
  WipedVector<double> values_;
  const simd::Backend* backend_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_FFT_SPECTRUM_H_
