#include "core/fft/spectrum.h"

#include <bit>
#include <utility>

#include "core/base/check.h"
#include "core/simd/kernels.h"

namespace nomen {

Spectrum::Spectrum(WipedVector<double> coefficients, const simd::Backend& backend)
    : values_(std::move(coefficients)), backend_(&backend) {
  const size_t n = values_.size();
  NOMEN_CHECK(std::has_single_bit(n) && n >= 2 && n <= simd::kMaxDegree);
  WipedVector<double> scratch(n);
  backend.floats.fft(n, values_.data(), scratch.data());
}

Spectrum::Spectrum(std::span<const int32_t> coefficients, const simd::Backend& backend)
    : Spectrum(WipedVector<double>(coefficients.begin(), coefficients.end()), backend) {}

WipedVector<double> Spectrum::Coefficients() const {
  WipedVector<double> coefficients = values_;
  WipedVector<double> scratch(values_.size());
  backend_->floats.inverse_fft(values_.size(), coefficients.data(), scratch.data());
  return coefficients;
}

}  // namespace nomen
