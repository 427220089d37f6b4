// Whole keys must be spherical Gaussians. Any direction in which they are not tells an observer
// about the basis, so these tests look along the basis itself.

#include <algorithm>
#include <cmath>

#include "core/fft/spectrum.h"
#include "core/trapdoor/trapdoor.h"
#include "tests/support/fakes.h"
#include "tests/support/lattice.h"
#include "tests/support/results.h"

namespace nomen {
namespace {

using test::Must;

constexpr size_t kKeys = 400;
constexpr double kMostSigmas = 5;

// Sums of values that should each be standard normal, by coordinate.
class Moments {
 public:
  explicit Moments(size_t n) : sums_(n), squares_(n) {}

  void Add(std::span<const double> values, double unit) {
    for (size_t i = 0; i < values.size(); ++i) {
      const double square = values[i] * values[i] / (unit * unit);
      sums_[i] += values[i] / unit;
      squares_[i] += square;
      fourth_powers_ += square * square;
    }
  }

  // The worst of five statistics, in standard deviations.
  double Misfit() const {
    const auto n = static_cast<double>(sums_.size());
    double means = 0;
    double spread = 0;
    double total = 0;
    double worst = 0;
    for (size_t i = 0; i < sums_.size(); ++i) {
      means += sums_[i] * sums_[i] / kKeys;
      const double variance = test::ChiSquaredSigmas(squares_[i], kKeys);
      spread += variance * variance;
      total += squares_[i];
      // A single coordinate gets one more standard deviation, since there are so many.
      worst = std::max({worst, std::abs(sums_[i]) / std::sqrt(kKeys) - 1, std::abs(variance) - 1});
    }
    return std::max({worst, test::ChiSquaredSigmas(means, n), test::ChiSquaredSigmas(spread, n),
                     std::abs(test::ChiSquaredSigmas(total, n * kKeys)),
                     std::abs(fourth_powers_ - 3 * n * kKeys) / std::sqrt(96 * n * kKeys)});
  }

 private:
  std::vector<double> sums_;
  std::vector<double> squares_;
  double fourth_powers_ = 0;
};

struct Bias {
  double width = 1;   // Of every leaf.
  double skew = 1;    // Stretches the span of (g, -f) and shrinks the rest, keeping the norm.
  int32_t drift = 0;  // Moves every key by this multiple of (g, -f).
};

// Keys are taken along the rotations of (g, -f) and along what is orthogonal to them, which is the
// first step of Gram-Schmidt. Each half is then read by frequency and by coefficient.
double Misfit(const TrapdoorParams& params, const Bytes& packed, const Bias& bias = {}) {
  TrapdoorParams sampled = params;
  sampled.sigma *= bias.width;
  const simd::Backend& backend = simd::Active();
  const Trapdoor trapdoor = Must(Trapdoor::Expand(sampled, packed, backend));
  const Ring& ring = trapdoor.ring();
  const Basis basis = Basis::Unpack(params, packed);
  const Spectrum f(basis.f, backend);
  const Spectrum g(basis.g, backend);
  const NttPoly h = ring.ToNtt(trapdoor.public_key());

  std::mt19937_64 generator(7);
  test::SeededRandom random("moments");
  std::vector<Moments> moments(4, Moments(params.n));
  for (size_t key = 0; key < kKeys; ++key) {
    const Poly target = test::UniformPoly(params.n, 0, params.q - 1, generator);
    Poly s2 = trapdoor.Sample(ring.ToNtt(target), Must(random.NewKey()));
    for (size_t i = 0; i < params.n; ++i) s2[i] -= bias.drift * basis.f[i];
    Spectrum along(ring.SubtractProduct(target, ring.ToNtt(s2), h), backend);
    Spectrum across(s2, backend);
    for (size_t j = 0; j < f.size(); ++j) {
      const double length = std::sqrt(SquaredNorm(f[j]) + SquaredNorm(g[j]));
      const simd::Complex x = along[j];
      const simd::Complex y = across[j];
      along.Set(j, (MulConjugate(x, g[j]) - MulConjugate(y, f[j])) * (bias.skew / length));
      across.Set(j, (x * f[j] + y * g[j]) * (1 / bias.skew / length));
    }
    const double value_unit = params.sigma * std::sqrt(static_cast<double>(f.size()));
    moments[0].Add(along.values(), value_unit);
    moments[1].Add(across.values(), value_unit);
    moments[2].Add(along.Coefficients(), params.sigma);
    moments[3].Add(across.Coefficients(), params.sigma);
  }
  double worst = 0;
  for (const Moments& each : moments) worst = std::max(worst, each.Misfit());
  return worst;
}

TEST(Moments, UserKeysAndSignaturesAreSphericalAlongTheBasis) {
  for (const ibe::Params* params : test::kSets) {
    EXPECT_LT(Misfit(params->lattice, test::TestBasis(*params)), kMostSigmas);
    EXPECT_LT(
        Misfit(params->signatures.lattice, test::ExtractionVector(*params, "falcon_private_key")),
        kMostSigmas);
  }
}

TEST(Moments, APlantedBiasFails) {
  const TrapdoorParams& params = ibe::kNtru1024.lattice;
  const Bytes basis = test::TestBasis(ibe::kNtru1024);
  EXPECT_GT(Misfit(params, basis, {.width = 1.01}), kMostSigmas);
  EXPECT_GT(Misfit(params, basis, {.skew = 1.01}), kMostSigmas);
  EXPECT_GT(Misfit(params, basis, {.drift = 1}), kMostSigmas);
}

}  // namespace
}  // namespace nomen
