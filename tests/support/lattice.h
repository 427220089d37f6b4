// For tests of the lattice code: fixed keys, plain arithmetic and statistics.

#ifndef NOMEN_TESTS_SUPPORT_LATTICE_H_
#define NOMEN_TESTS_SUPPORT_LATTICE_H_

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "core/ibe/params.h"
#include "core/ring/poly.h"
#include "core/simd/backend.h"
#include "nomen/bytes.h"

namespace nomen::test {

inline constexpr const ibe::Params* kSets[] = {&ibe::kNtru1024, &ibe::kNtru2048};

// Runs once for each back end that this processor has. Instantiate it with NOMEN_ON_EACH_BACKEND.
class BackendTest : public testing::TestWithParam<const simd::Backend*> {
 protected:
  static const simd::Backend& backend() { return *GetParam(); }
  static const simd::Backend& portable() { return *simd::Available().back(); }
};

#define NOMEN_ON_EACH_BACKEND(suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(                                                             \
      On, suite, testing::ValuesIn(simd::Available().begin(), simd::Available().end()), \
      [](const auto& each) { return std::string(simd::NameOf(*each.param)); })

// A hexadecimal field of tests/vectors/extraction.json.
Bytes ExtractionVector(const ibe::Params& params, std::string_view field);

// The packed basis within that file's master secret.
Bytes TestBasis(const ibe::Params& params);

Poly UniformPoly(size_t n, int32_t lowest, int32_t highest, std::mt19937_64& generator);

// The product modulo x^n + 1, by its definition.
std::vector<int64_t> SchoolbookProduct(const Poly& a, const Poly& b);

// How many standard deviations a chi-squared statistic lies above its mean, by the transform of
// Wilson and Hilferty.
double ChiSquaredSigmas(double statistic, double degrees_of_freedom);

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_LATTICE_H_
