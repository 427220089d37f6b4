#include <algorithm>
#include <complex>
#include <cstring>
#include <numbers>

#include "core/fft/spectrum.h"
#include "tests/support/lattice.h"

namespace nomen {
namespace {

class Fft : public test::BackendTest {
 protected:
  static bool SameBits(std::span<const double> a, std::span<const double> b) {
    return std::ranges::equal(std::as_bytes(a), std::as_bytes(b));
  }

  std::mt19937_64 generator_{3};
};
NOMEN_ON_EACH_BACKEND(Fft);

TEST_P(Fft, EvaluatesAtTheDocumentedRoots) {
  for (size_t n = 2; n <= 2048; n *= 2) {
    const Poly a = test::UniformPoly(n, -1000, 1000, generator_);
    const Spectrum values(a, backend());
    for (size_t j = 0; j < n / 2; j += 1 + n / 40) {
      std::complex<double> sum = 0;
      for (size_t i = 0; i < n; ++i) {
        const auto turn = static_cast<double>((4 * j + 1) * i % (2 * n)) / static_cast<double>(n);
        sum += std::polar(1.0, std::numbers::pi * turn) * static_cast<double>(a[i]);
      }
      ASSERT_NEAR(values[j].re, sum.real(), 1e-9) << n << " " << j;
      ASSERT_NEAR(values[j].im, sum.imag(), 1e-9) << n << " " << j;
    }
  }
}

TEST_P(Fft, ConvolvesAndGivesThePortableBits) {
  for (size_t n = 2; n <= 2048; n *= 2) {
    const Poly a = test::UniformPoly(n, -8000, 8000, generator_);
    const Poly b = test::UniformPoly(n, -8000, 8000, generator_);
    std::vector<WipedVector<double>> products;
    for (const simd::Backend* on : {&backend(), &portable()}) {
      Spectrum x(a, *on);
      const Spectrum y(b, *on);
      ASSERT_TRUE(SameBits(y.values(), Spectrum(b, portable()).values())) << n;
      for (size_t j = 0; j < x.size(); ++j) x.Set(j, x[j] * y[j]);
      products.push_back(x.Coefficients());
    }
    ASSERT_TRUE(SameBits(products[0], products[1])) << n;
    const std::vector<int64_t> exact = test::SchoolbookProduct(a, b);
    for (size_t i = 0; i < n; ++i) ASSERT_NEAR(products[0][i], static_cast<double>(exact[i]), 1e-5);
  }
}

}  // namespace
}  // namespace nomen
