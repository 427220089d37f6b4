// The integer sampler's distribution. A sampler can be biased, and so leak the basis, while every
// key that it gives still decrypts.

#include <cmath>
#include <cstring>
#include <map>
#include <numbers>

#include "core/simd/gaussian_table.h"
#include "core/simd/kernels.h"
#include "tests/support/fakes.h"
#include "tests/support/lattice.h"

namespace nomen {
namespace {

constexpr double kSigmaMin = ibe::kNtru1024.lattice.sigma_min;
constexpr size_t kPairs = 150'000;

// An honest sampler passes this once in three million tests.
constexpr double kMostSigmas = 5;

class CountedTrials : public simd::Trials {
 public:
  explicit CountedTrials(std::string_view seed) : random_(seed) {}

  void ReadWords() override {
    static_cast<void>(
        random_.Fill({reinterpret_cast<uint8_t*>(window.words), sizeof window.words}));
    ++batches_;
  }

  size_t used() const { return batches_ * kBatch + next - kEnd; }

 private:
  test::SeededRandom random_;
  size_t batches_ = 0;
};

// Makes one sign in 32 negative, whatever was drawn.
class LopsidedTrials final : public CountedTrials {
 public:
  using CountedTrials::CountedTrials;

  void ReadWords() override {
    CountedTrials::ReadWords();
    for (size_t i = 0; i < std::size(window.words); i += 2 * simd::kWordsPerGroup) {
      window.words[i + 2 * simd::kTrialsPerGroup] |= 1U << 31;
    }
  }
};

// Every trial has the same words.
class ConstantTrials final : public simd::Trials {
 public:
  explicit ConstantTrials(std::array<uint32_t, 5> column) : column_(column) {}

  void ReadWords() override {
    for (size_t i = 0; i < std::size(window.words); ++i) {
      window.words[i] = column_[i / simd::kTrialsPerGroup % 5];
    }
    // The last trial of a batch is always accepted: it proposes 0, with the least uniform number.
    for (size_t row = 0; row < 5; ++row) {
      window.words[std::size(window.words) - 1 - (4 - row) * simd::kTrialsPerGroup] =
          row < 3 ? simd::kLimbMask : 0;
    }
  }

 private:
  std::array<uint32_t, 5> column_;
};

simd::Leaf LeafOf(double sigma) {
  return {.steepness = std::numbers::log2e / (2 * sigma * sigma), .excess = sigma / kSigmaMin};
}

class Gaussian : public test::BackendTest {
 protected:
  using Histogram = std::map<double, double>;

  template <typename Source = CountedTrials>
  Histogram Draw(double centre, double sigma, const simd::Backend& on = backend()) {
    Source real("real " + std::to_string(centre + sigma));
    Source imaginary("imaginary " + std::to_string(centre + sigma));
    simd::SamplerRun run = {.streams = {&real, &imaginary}, .centres = nullptr};
    const simd::Leaf leaf = LeafOf(sigma);
    std::array<double, 41> counts{};
    const double lowest = std::round(centre) - 20;
    for (size_t i = 0; i < kPairs; ++i) {
      double pair[] = {centre, centre};
      on.floats.sample_pair(leaf, pair, run);
      for (const double z : pair) ++counts.at(static_cast<size_t>(z - lowest));
    }
    acceptance_ = 2.0 * kPairs / static_cast<double>(real.used() + imaginary.used());
    Histogram histogram;
    for (size_t i = 0; i < counts.size(); ++i)
      histogram[lowest + static_cast<double>(i)] = counts[i];
    return histogram;
  }

  // Pearson's test, with the rare values in one class.
  static double Misfit(const Histogram& histogram, double centre, double sigma) {
    const auto weight = [&](double z) { return std::exp(-std::pow((z - centre) / sigma, 2) / 2); };
    double total = 0;
    for (const auto& [z, count] : histogram) total += weight(z);
    Histogram observed;
    Histogram expected;
    for (const auto& [z, count] : histogram) {
      const double key = std::abs(z - centre) < 3.5 * sigma ? z : INFINITY;
      observed[key] += count;
      expected[key] += 2 * kPairs * weight(z) / total;
    }
    double statistic = 0;
    for (const auto& [key, mean] : expected) statistic += std::pow(observed[key] - mean, 2) / mean;
    return test::ChiSquaredSigmas(statistic, static_cast<double>(expected.size() - 1));
  }

  // What one trial proposes, or 0 if it is rejected.
  static double Judge(std::array<uint32_t, 5> column, double centre, double sigma) {
    ConstantTrials real(column);
    ConstantTrials imaginary(column);
    simd::SamplerRun run = {.streams = {&real, &imaginary}, .centres = nullptr};
    double pair[] = {centre, centre};
    backend().floats.sample_pair(LeafOf(sigma), pair, run);
    EXPECT_EQ(pair[0], pair[1]);
    return pair[0];
  }

  // The highest draw that proposes this size.
  static std::array<uint32_t, 5> ColumnFor(size_t size, uint64_t uniform) {
    const auto& tail = simd::kBaseTails[size - 1];
    return {static_cast<uint32_t>(tail[0] - 1), static_cast<uint32_t>(tail[1]),
            static_cast<uint32_t>(tail[2]), static_cast<uint32_t>(uniform),
            static_cast<uint32_t>(uniform >> 32)};
  }

  double acceptance_ = 0;
};
NOMEN_ON_EACH_BACKEND(Gaussian);

TEST_P(Gaussian, FitsAtEveryCentreAndWidthWithOneAcceptanceRate) {
  for (const double centre : {0.0, 0.25, 0.5, -0.4999, 1.5, -1234.77}) {
    for (const double sigma : {kSigmaMin, 1.55, simd::kBaseSigma}) {
      SCOPED_TRACE(testing::Message() << "centre " << centre << ", sigma " << sigma);
      EXPECT_LT(Misfit(Draw(centre, sigma), centre, sigma), kMostSigmas);
      EXPECT_NEAR(acceptance_, 0.567, 0.0035);  // Five standard deviations.
    }
  }
}

TEST_P(Gaussian, APlantedBiasFails) {
  EXPECT_GT(Misfit(Draw(0.25, 1.55 * 1.02), 0.25, 1.55), kMostSigmas);
  EXPECT_GT(Misfit(Draw(0.25 + 1.55 * 0.02, 1.55), 0.25, 1.55), kMostSigmas);
  EXPECT_GT(Misfit(Draw<LopsidedTrials>(0.25, 1.55), 0.25, 1.55), kMostSigmas);
}

TEST_P(Gaussian, GivesThePortableSamples) {
  EXPECT_EQ(Draw(-7.3, 1.4), Draw(-7.3, 1.4, portable()));
}

// No count of samples would reach these draws, down to one in 2^76.
TEST_P(Gaussian, EachTailIsCutAtExactlyItsDraw) {
  for (size_t size = 1; size <= std::size(simd::kBaseTails); ++size) {
    std::array<uint32_t, 5> column = ColumnFor(size, 0);
    const auto proposal = static_cast<double>(size);
    EXPECT_EQ(Judge(column, 0, simd::kBaseSigma), proposal);
    column[2] |= 1U << 31;
    EXPECT_EQ(Judge(column, 0, simd::kBaseSigma), -proposal);
    ++column[0];
    EXPECT_EQ(Judge(column, 0, simd::kBaseSigma), 1 - proposal);
    // A higher limb outweighs a lower one, also where the tail's own is zero.
    for (size_t limb = 1; limb < 3; ++limb) {
      column = ColumnFor(size, 0);
      ++column[limb];
      EXPECT_LT(Judge(column, 0, simd::kBaseSigma), proposal);
    }
  }
}

TEST_P(Gaussian, TheChanceOfAcceptanceIsPreciseTo47Bits) {
  std::mt19937_64 generator(2);
  for (int round = 0; round < 500; ++round) {
    const size_t size = 1 + generator() % 5;
    const double centre = std::uniform_real_distribution(-0.49, 0.49)(generator);
    const double sigma = std::uniform_real_distribution(kSigmaMin, 1.8)(generator);
    const long double y = size;
    const long double x = (y - centre) * (y - centre) / (2.0L * sigma * sigma) -
                          (y * y - y) / (2 * 1.8205L * 1.8205L);
    const long double limit = std::exp(-x) * kSigmaMin / sigma * 0x1p64L;
    EXPECT_EQ(Judge(ColumnFor(size, static_cast<uint64_t>(limit * (1 - 0x1p-47L))), centre, sigma),
              y);
    EXPECT_EQ(Judge(ColumnFor(size, static_cast<uint64_t>(limit * (1 + 0x1p-47L))), centre, sigma),
              0);
  }
}

}  // namespace
}  // namespace nomen
