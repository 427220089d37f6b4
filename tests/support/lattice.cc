#include "tests/support/lattice.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/vectors.h"

namespace nomen::test {

Bytes ExtractionVector(const ibe::Params& params, std::string_view field) {
  static const nlohmann::json vectors = nlohmann::json::parse(OwnVectors("extraction.json"));
  return Hex(vectors.at(static_cast<size_t>(params.set) - 1).at(field).get<std::string>());
}

Bytes TestBasis(const ibe::Params& params) {
  const Bytes secret = ExtractionVector(params, "master_secret");
  const ByteView basis = ByteView(secret).subspan(2, params.lattice.basis_size());
  return {basis.begin(), basis.end()};
}

Poly UniformPoly(size_t n, int32_t lowest, int32_t highest, std::mt19937_64& generator) {
  Poly a(n);
  for (int32_t& value : a) value = std::uniform_int_distribution(lowest, highest)(generator);
  return a;
}

std::vector<int64_t> SchoolbookProduct(const Poly& a, const Poly& b) {
  const size_t n = a.size();
  std::vector<int64_t> product(2 * n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) product[i + j] += int64_t{a[i]} * b[j];
  }
  for (size_t i = 0; i < n; ++i) product[i] -= product[n + i];
  product.resize(n);
  return product;
}

double ChiSquaredSigmas(double statistic, double degrees_of_freedom) {
  const double variance = 2 / (9 * degrees_of_freedom);
  return (std::cbrt(statistic / degrees_of_freedom) - (1 - variance)) / std::sqrt(variance);
}

}  // namespace nomen::test
