#include "core/ring/ring.h"

#include <algorithm>

#include "core/ring/pack.h"
#include "tests/support/lattice.h"

namespace nomen {
namespace {

constexpr int32_t kLargest = 1 << 23;

int64_t Modulo(int64_t a, int64_t q, int64_t lowest) { return ((a - lowest) % q + q) % q + lowest; }

class Rings : public test::BackendTest {
 protected:
  static std::vector<Ring> All() {
    std::vector<Ring> rings;
    for (const int32_t q : {12289, 8318977, ibe::kQ}) {
      for (const size_t n : {512U, 1024U, 2048U}) rings.emplace_back(n, q, backend());
    }
    return rings;
  }

  void ExpectProducts(const Ring& ring, const Poly& a, const Poly& b) {
    const int32_t q = ring.q();
    const Poly c = test::UniformPoly(ring.n(), -32 * q, 32 * q, generator_);
    const Poly product = ring.Multiply(ring.ToNtt(a), ring.ToNtt(b));
    Poly unreduced(ring.n());
    ring.MultiplyUnreduced(ring.ToNttFrom([&a](int32_t* to) { std::ranges::copy(a, to); }),
                           ring.ToNtt(b), unreduced);
    const Poly difference = ring.SubtractProduct(c, ring.ToNtt(a), ring.ToNtt(b));
    const std::vector<int64_t> exact = test::SchoolbookProduct(a, b);
    for (size_t i = 0; i < ring.n(); ++i) {
      ASSERT_EQ(product[i], Modulo(exact[i], q, -(q / 2))) << ring.n() << " " << q << " " << i;
      ASSERT_EQ(Modulo(unreduced[i] - exact[i], q, 0), 0);
      ASSERT_LE(std::abs(unreduced[i]), 160 * q);
      ASSERT_EQ(difference[i], Modulo(c[i] - exact[i], q, -(q / 2)));
    }
  }

  std::mt19937_64 generator_{4};
};
NOMEN_ON_EACH_BACKEND(Rings);

TEST_P(Rings, ProductsMatchTheSchoolbookOnRandomAndExtremeInputs) {
  for (const Ring& ring : All()) {
    const Poly random = test::UniformPoly(ring.n(), -kLargest, kLargest, generator_);
    ExpectProducts(ring, random, test::UniformPoly(ring.n(), 0, ring.q() - 1, generator_));
    Poly extreme(ring.n());
    std::ranges::fill(extreme, kLargest);
    ExpectProducts(ring, extreme, extreme);
    for (int32_t& value : extreme) value = generator_() % 2 == 0 ? kLargest : -kLargest;
    ExpectProducts(ring, extreme, random);
  }
}

// A constant has the same value everywhere, so every sum in the inverse transform doubles.
TEST_P(Rings, SumsThatDoubleAtEveryLayerDoNotOverflow) {
  for (const Ring& ring : All()) {
    Poly a = test::UniformPoly(ring.n(), 0, 0, generator_);
    Poly b = a;
    for (int round = 0; round < 200; ++round) {
      a[0] = std::uniform_int_distribution(-kLargest, kLargest)(generator_);
      b[0] = std::uniform_int_distribution(-kLargest, kLargest)(generator_);
      const Poly product = ring.Multiply(ring.ToNtt(a), ring.ToNtt(b));
      ASSERT_EQ(product[0], Modulo(int64_t{a[0]} * b[0], ring.q(), -(ring.q() / 2)));
      ASSERT_EQ(ring.Autocorrelation(product, 0), int64_t{product[0]} * product[0]);
    }
  }
}

TEST_P(Rings, DivisionUndoesMultiplicationAndRefusesADivisorOfZero) {
  for (const Ring& ring : All()) {
    const Poly a = test::UniformPoly(ring.n(), 0, ring.q() - 1, generator_);
    std::optional<Poly> quotient;
    NttPoly b(ring.n());
    for (int tries = 0; tries < 10 && !quotient.has_value(); ++tries) {
      b = ring.ToNtt(test::UniformPoly(ring.n(), -100, 100, generator_));
      quotient = ring.Divide(ring.ToNtt(ring.Multiply(ring.ToNtt(a), b)), b);
    }
    ASSERT_TRUE(quotient.has_value());
    EXPECT_TRUE(std::ranges::equal(*quotient, a));
    b[ring.n() / 3] = -2 * ring.q();
    EXPECT_FALSE(ring.Divide(ring.ToNtt(a), b).has_value());
  }
}

TEST_P(Rings, AutocorrelationIsTheInnerProductWithAShift) {
  const Ring ring(1024, ibe::kQ, backend());
  const Poly a = test::UniformPoly(1024, -kLargest, kLargest, generator_);
  for (const size_t shift : {0U, 256U, 768U}) {
    Poly monomial = test::UniformPoly(1024, 0, 0, generator_);
    monomial[shift] = 1;
    const std::vector<int64_t> shifted = test::SchoolbookProduct(a, monomial);
    int64_t expected = 0;
    for (size_t i = 0; i < 1024; ++i) expected += a[i] * shifted[i];
    EXPECT_EQ(ring.Autocorrelation(a, shift), expected);
  }
}

TEST(Packing, SignedValuesAreInTwosComplement) {
  std::mt19937_64 generator(5);
  for (const unsigned bits : {4U, 5U, 6U, 8U, 10U, 14U, 16U, 23U}) {
    const int32_t half = 1 << (bits - 1);
    const Poly a = test::UniformPoly(512, 1 - half, half - 1, generator);
    Bytes packed(512 * bits / 8);
    PackSigned(a, bits, packed);
    for (size_t bit = 0; bit < 512 * bits; ++bit) {
      ASSERT_EQ(packed[bit / 8] >> bit % 8 & 1, a[bit / bits] >> bit % bits & 1) << bits;
    }
    EXPECT_TRUE(std::ranges::equal(UnpackSigned(512, bits, packed), a));
    Bytes again(packed.size());
    Pack(Unpack(512, bits, packed), bits, again);
    EXPECT_EQ(again, packed);
  }
}

TEST(Packing, FitsSignedIsSymmetric) {
  std::mt19937_64 generator(6);
  Poly a = test::UniformPoly(512, -511, 511, generator);
  for (const int32_t value : {INT32_MIN, -513, -512, -511, 0, 511, 512, INT32_MAX}) {
    a[511] = value;
    EXPECT_EQ(FitsSigned(a, 10), value >= -511 && value <= 511) << value;
  }
}

}  // namespace
}  // namespace nomen
