// Holds the fast arithmetic to the definitions in FIPS 203, written here with plain division.

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <vector>

#include "core/mlkem/encoding.h"
#include "core/mlkem/field.h"
#include "core/mlkem/poly.h"

namespace nomen::mlkem {
namespace {

int Mod(int64_t a) { return static_cast<int>((a % kQ + kQ) % kQ); }

std::vector<int> Residues(const Coefficients& a) {
  std::vector<int> residues;
  for (const int16_t c : a) {
    EXPECT_LT(std::abs(c), kQ);
    residues.push_back(Mod(c));
  }
  return residues;
}

// Random ones, and ones with every coefficient at the largest magnitude allowed.
std::vector<Poly> Samples() {
  std::mt19937 random(203);
  std::vector<Poly> samples(24);
  samples[0].fill(kQ - 1);
  samples[1].fill(1 - kQ);
  for (size_t i = 2; i < samples.size(); ++i) {
    for (int16_t& c : samples[i]) {
      const int any = static_cast<int>(random() % (2 * kQ - 1)) - (kQ - 1);
      c = Low(i >= 12 ? any : any < 0 ? 1 - kQ : kQ - 1);
    }
  }
  return samples;
}

TEST(MlKemFieldTest, ReducesEveryValue) {
  for (int a = INT16_MIN; a <= INT16_MAX; ++a) {
    ASSERT_EQ(Reduce(Low(a)), Mod(a + kHalfQ) - kHalfQ) << a;
  }
  for (int a = 1 - 8 * kQ; a < 8 * kQ; ++a) ASSERT_EQ(Residue(Low(a)), Mod(a)) << a;
}

TEST(MlKemFieldTest, MontgomeryProductsKeepTheirBound) {
  for (const int b : {-(kQ - 1), -kHalfQ, -17, 0, 1, int{kHalfQ}, kQ - 1}) {
    for (int a = INT16_MIN; a <= INT16_MAX; ++a) {
      const int64_t scaled = int64_t{Montgomery(Low(a), Low(b))} * kR;
      ASSERT_EQ(Mod(scaled), Mod(a * b)) << a << " " << b;
      ASSERT_LE(std::abs(scaled), std::abs(a * b) + kQ * (kR / 2)) << a << " " << b;
    }
  }
}

TEST(MlKemFieldTest, CompressesAndDecompressesEveryValue) {
  const auto rounded = [](int top, int bottom) { return (2 * top + bottom) / (2 * bottom); };
  for (int bits = 1; bits <= 11; ++bits) {
    const int range = 1 << bits;
    for (int a = 0; a < kQ; ++a) ASSERT_EQ(Compress(Low(a), bits), rounded(a * range, kQ) % range);
    for (int a = 0; a < range; ++a) {
      ASSERT_EQ(Decompress(Low(a), bits), rounded(a * kQ, range));
      ASSERT_EQ(Compress(Decompress(Low(a), bits), bits), a);
    }
  }
}

// Pair i is the remainder by X² - 17^(2·BitRev7(i) + 1).
TEST(MlKemPolyTest, TransformsAsTheStandardDefines) {
  std::vector<int> gammas;
  for (int i = 0; i < 128; ++i) {
    int exponent = 1;
    for (int bit = 0; bit < 7; ++bit) exponent += (i >> bit & 1) << (7 - bit);
    gammas.push_back(1);
    while (exponent-- > 0) gammas.back() = Mod(gammas.back() * 17);
  }
  for (const Poly& a : Samples()) {
    std::vector<int> expected(kN);
    for (size_t i = 0; i < kN; ++i) {
      for (size_t j = kN / 2; j-- > 0;) {
        expected[i] = Mod(expected[i] * gammas[i / 2] + a[2 * j + i % 2]);
      }
    }
    EXPECT_EQ(Residues(ToStandardOrder(ToNtt(a))), expected);
    EXPECT_EQ(Residues(FromNtt(ToNtt(a))), Residues(a));
    EXPECT_EQ(Residues(ToStandardOrder(ToNtt(FromNtt(FromStandardOrder(a))))), Residues(a));
  }
}

TEST(MlKemPolyTest, MultipliesAsTheSchoolbookDoes) {
  const std::vector<Poly> samples = Samples();
  for (size_t first = 0; first < samples.size(); first += 2 * kRank) {
    NttVector left;
    NttVector right;
    std::vector<int> expected(kN);
    for (size_t k = 0; k < kRank; ++k) {
      // The samples stand in the transformed domain, where Dot's bounds are tight.
      left[k] = FromStandardOrder(samples[first + k]);
      right[k] = FromStandardOrder(samples[first + kRank + k]);
      const Poly a = FromNtt(left[k]);
      const Poly b = FromNtt(right[k]);
      for (size_t i = 0; i < kN; ++i) {
        for (size_t j = 0; j < kN; ++j) {
          int& sum = expected[(i + j) % kN];
          sum = Mod(sum + (i + j < kN ? 1 : -1) * a[i] * b[j]);
        }
      }
    }
    EXPECT_EQ(Residues(FromNtt(Dot(left, right))), expected);
  }
}

template <int bits>
void ExpectLittleEndianPacking() {
  std::mt19937 random(bits);
  Coefficients values;
  for (int16_t& value : values) value = static_cast<int16_t>(random() % (1 << bits));
  Bytes expected(PackedSize(bits));
  for (size_t i = 0; i < kN * bits; ++i) {
    expected[i / 8] |= static_cast<uint8_t>((values[i / bits] >> i % bits & 1) << i % 8);
  }
  Bytes packed(expected.size(), 0xff);
  Pack<bits>(values, packed);
  EXPECT_EQ(packed, expected);
  EXPECT_TRUE(Unpack<bits>(packed) == values);
}

TEST(MlKemEncodingTest, PacksTheLowBitsFirst) {
  ExpectLittleEndianPacking<1>();
  ExpectLittleEndianPacking<5>();
  ExpectLittleEndianPacking<11>();
  ExpectLittleEndianPacking<12>();
}

TEST(MlKemEncodingTest, DecodingReducesWhatIsOutOfRange) {
  const Bytes ones(PackedSize(kExactBits), 0xff);
  EXPECT_EQ(Residues(DecodeExact(ones)), std::vector<int>(kN, 4095 - kQ));
}

}  // namespace
}  // namespace nomen::mlkem
