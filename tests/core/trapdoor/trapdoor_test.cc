#include "core/trapdoor/trapdoor.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>

#include "core/simd/gaussian_table.h"
#include "tests/support/fakes.h"
#include "tests/support/lattice.h"
#include "tests/support/results.h"

namespace nomen {
namespace {

using test::Must;

constexpr const TrapdoorParams& kParams = ibe::kNtru1024.lattice;

class Trapdoors : public test::BackendTest {
 protected:
  static Code Expand(const Basis& basis, const TrapdoorParams& params = kParams) {
    return Trapdoor::Expand(params, basis.Pack(params).Expose(), backend()).code();
  }

  const Basis basis_ = Basis::Unpack(kParams, test::TestBasis(ibe::kNtru1024));
};
NOMEN_ON_EACH_BACKEND(Trapdoors);

TEST_P(Trapdoors, EveryCentreHasThePortableBits) {
  std::mt19937_64 generator(8);
  test::SeededRandom random("centres");
  for (const ibe::Params* set : test::kSets) {
    for (const bool falcon : {false, true}) {
      const TrapdoorParams& params = falcon ? set->signatures.lattice : set->lattice;
      const Bytes packed =
          falcon ? test::ExtractionVector(*set, "falcon_private_key") : test::TestBasis(*set);
      const Trapdoor ours = Must(Trapdoor::Expand(params, packed, backend()));
      const Trapdoor plain = Must(Trapdoor::Expand(params, packed, portable()));
      for (int round = 0; round < 20; ++round) {
        const Poly target = test::UniformPoly(params.n, 0, params.q - 1, generator);
        const SecretKey seed = Must(random.NewKey());
        std::vector<double> a(2 * params.n, 1);
        std::vector<double> b(2 * params.n, 2);
        ASSERT_TRUE(std::ranges::equal(ours.Sample(ours.ring().ToNtt(target), seed, a.data()),
                                       plain.Sample(plain.ring().ToNtt(target), seed, b.data())));
        ASSERT_TRUE(std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b))));
      }
    }
  }
}

// The Gram-Schmidt norms multiply to the determinant, q^n, whatever the basis.
TEST_P(Trapdoors, LeavesAreConsistentAndMultiplyToTheDeterminant) {
  const Trapdoor trapdoor =
      Must(Trapdoor::Expand(kParams, basis_.Pack(kParams).Expose(), backend()));
  long double log_determinant = 0;
  for (const simd::Leaf& leaf : trapdoor.tree().leaves()) {
    const double sigma = std::sqrt(std::numbers::log2e / (2 * leaf.steepness));
    ASSERT_NEAR(leaf.excess * kParams.sigma_min / sigma, 1, 1e-15);
    ASSERT_GE(leaf.excess, 1);
    ASSERT_LE(sigma, simd::kBaseSigma);
    log_determinant += std::log(kParams.sigma * kParams.sigma / (sigma * sigma) / kParams.q);
  }
  EXPECT_LT(std::abs(log_determinant), 1e-12);
}

// The last two centres are exact multiples of 1 / |(f, g)|^2, and carry all the error of the walk.
TEST_P(Trapdoors, TheLastCentresArePreciseAndFarFromHalfIntegers) {
  const Trapdoor trapdoor =
      Must(Trapdoor::Expand(kParams, basis_.Pack(kParams).Expose(), backend()));
  const Ring& ring = trapdoor.ring();
  const auto norm =
      static_cast<double>(ring.Autocorrelation(basis_.f, 0) + ring.Autocorrelation(basis_.g, 0));
  std::mt19937_64 generator(9);
  std::vector<double> centres(2 * kParams.n);
  for (int round = 0; round < 100; ++round) {
    const Poly target = test::UniformPoly(kParams.n, 0, kParams.q - 1, generator);
    trapdoor.Sample(ring.ToNtt(target), SecretKey(), centres.data());
    for (const double centre : std::span(centres).last(2)) {
      ASSERT_LT(std::abs(std::remainder(centre * norm, 1)) / norm, 0x1p-41);
    }
  }
}

TEST_P(Trapdoors, RefusesWhatIsNotAGoodBasis) {
  ASSERT_EQ(Expand(basis_), Code::kOk);
  EXPECT_EQ(Trapdoor::Expand(kParams, Bytes(kParams.basis_size()), backend()).code(),
            Code::kInvalidInput);
  EXPECT_EQ(Trapdoor::Expand(kParams, Bytes(7), backend()).code(), Code::kInvalidInput);

  Basis wrong_equation = basis_;
  ++wrong_equation.big_g[1000];
  EXPECT_EQ(Expand(wrong_equation), Code::kInvalidInput);

  TrapdoorParams too_long = kParams;
  too_long.gram_schmidt_bound = kParams.q;
  EXPECT_EQ(Expand(basis_, too_long), Code::kInvalidInput);
  TrapdoorParams too_wide = kParams;
  too_wide.sigma *= 1.1;
  EXPECT_EQ(Expand(basis_, too_wide), Code::kInvalidInput);
}

TEST(RoundingMode, OnlyToNearestPasses) {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    std::fesetround(mode);
    EXPECT_EQ(CheckRoundingMode().ok(), mode == FE_TONEAREST);
  }
}

}  // namespace
}  // namespace nomen
