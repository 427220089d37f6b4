#include "core/mlkem/mlkem.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "core/base/hex.h"
#include "core/symmetric/sha3.h"
#include "tests/support/fakes.h"
#include "tests/support/results.h"
#include "tests/support/vectors.h"

namespace nomen::mlkem {
namespace {

using nlohmann::json;
using test::Must;

constexpr size_t kPublicKeyOffset = 1536;  // In a private key.
constexpr size_t kHashOffset = kPublicKeyOffset + kPublicKeySize;

Bytes Copy(ByteView bytes) { return {bytes.begin(), bytes.end()}; }
Bytes Field(const json& vector, const char* name) {
  return test::Hex(vector.at(name).get<std::string>());
}

PrivateKey SomeKey() {
  test::SeededRandom random("key");
  return Must(PrivateKey::Generate(random));
}

void CheckKeyGeneration(const json& vector) {
  Bytes seeds = Field(vector, "d");
  std::ranges::copy(Field(vector, "z"), std::back_inserter(seeds));
  test::FixedRandom random(seeds);
  const PrivateKey key = Must(PrivateKey::Generate(random));
  EXPECT_EQ(Copy(key.public_key().bytes()), Field(vector, "ek"));
  EXPECT_EQ(Copy(key.Serialize().Expose()), Field(vector, "dk"));
}

void CheckDecapsulation(const json& vector) {
  const Bytes bytes = Field(vector, "c");
  ASSERT_EQ(bytes.size(), kCiphertextSize);
  Ciphertext ciphertext;
  std::ranges::copy(bytes, ciphertext.begin());
  const PrivateKey key = Must(PrivateKey::Parse(Field(vector, "dk")));
  EXPECT_EQ(Copy(key.Decapsulate(ciphertext).Expose()), Field(vector, "k"));
}

void CheckEncapsulation(const json& vector) {
  test::FixedRandom random(Field(vector, "m"));
  const Encapsulation sent = Must(Must(PublicKey::Parse(Field(vector, "ek"))).Encapsulate(random));
  EXPECT_EQ(Copy(sent.ciphertext), Field(vector, "c"));
  EXPECT_EQ(Copy(sent.shared_key.Expose()), Field(vector, "k"));
  CheckDecapsulation(vector);
}

void CheckPublicKey(const json& vector) {
  EXPECT_EQ(PublicKey::Parse(Field(vector, "ek")).ok(), vector.at("testPassed").get<bool>());
}

void CheckPrivateKey(const json& vector) {
  EXPECT_EQ(PrivateKey::Parse(Field(vector, "dk")).ok(), vector.at("testPassed").get<bool>());
}

TEST(MlKemTest, PassesNistsVectors) {
  const std::map<std::string, void (*)(const json&)> checks = {
      {"keyGen", CheckKeyGeneration},
      {"encapsulation", CheckEncapsulation},
      {"decapsulation", CheckDecapsulation},
      {"encapsulationKeyCheck", CheckPublicKey},
      {"decapsulationKeyCheck", CheckPrivateKey},
  };
  std::map<std::string, int> ran;
  for (const char* name : {"ML-KEM-keyGen-FIPS203.json", "ML-KEM-encapDecap-FIPS203.json"}) {
    const std::optional<std::string> text = test::OutsideVectors(name);
    if (!text) GTEST_SKIP() << test::kNoOutsideVectors;
    const json file = json::parse(*text);
    for (const json& group : file.at("testGroups")) {
      if (group.at("parameterSet") != "ML-KEM-1024") continue;
      const std::string function = group.value("function", "keyGen");
      for (const json& vector : group.at("tests")) {
        SCOPED_TRACE(function + " " + vector.at("tcId").dump());
        checks.at(function)(vector);
        ++ran[function];
      }
    }
  }
  EXPECT_EQ(ran, (std::map<std::string, int>{{"keyGen", 25},
                                             {"encapsulation", 25},
                                             {"decapsulation", 10},
                                             {"encapsulationKeyCheck", 10},
                                             {"decapsulationKeyCheck", 10}}));
}

// The digest needs no outside file; kyber-py 1.2.0 gives the same. Of the 3,200 matrix entries, 22
// outrun the first squeeze of SHAKE128.
TEST(MlKemTest, RoundTripsToKnownAnswers) {
  test::SeededRandom random("round trips");
  Digest chain{};
  for (int i = 0; i < 200; ++i) {
    const PrivateKey made = Must(PrivateKey::Generate(random));
    const PrivateKey key = Must(PrivateKey::Parse(made.Serialize().Expose()));
    const PublicKey public_key = Must(PublicKey::Parse(key.public_key().bytes()));
    const Encapsulation sent = Must(public_key.Encapsulate(random));
    ASSERT_EQ(Copy(key.Decapsulate(sent.ciphertext).Expose()), Copy(sent.shared_key.Expose()));
    chain = Sha3With256Bits(
        {chain, key.Serialize().Expose(), sent.ciphertext, sent.shared_key.Expose()});
  }
  EXPECT_EQ(ToHex(chain), "38d3213e2b98992f29fe730795cb98c80e5b5922d2f97eb8cbd33e4357098bc5");
}

// Most of these changes leave the message intact, so only the comparison can catch them.
TEST(MlKemTest, RejectsAChangeToAnyByteImplicitly) {
  const PrivateKey key = SomeKey();
  test::SeededRandom random("message");
  const Encapsulation sent = Must(key.public_key().Encapsulate(random));
  for (size_t i = 0; i < kCiphertextSize; ++i) {
    Ciphertext changed = sent.ciphertext;
    changed[i] ^= static_cast<uint8_t>(1 << i % 8);
    Bytes expected(SecretKey::kSize);
    Shake256({key.Serialize().Expose().last<32>(), changed}, expected);
    ASSERT_EQ(Copy(key.Decapsulate(changed).Expose()), expected) << i;
  }
}

void SetCoefficient(MutableBytes key, size_t index, int value) {
  for (size_t bit = 0; bit < 12; ++bit) {
    const size_t at = 12 * index + bit;
    key[at / 8] =
        static_cast<uint8_t>((key[at / 8] & ~(1 << at % 8)) | (value >> bit & 1) << at % 8);
  }
}

// NIST's bad public keys also have the wrong length, so they never reach this check.
TEST(MlKemTest, RefusesACoefficientOutOfRangeAnywhere) {
  const Bytes valid = Copy(SomeKey().public_key().bytes());
  for (size_t index = 0; index < 1024; ++index) {
    for (const int value : {0, 3328, 3329, 4095}) {
      Bytes key = valid;
      SetCoefficient(key, index, value);
      ASSERT_EQ(PublicKey::Parse(key).code(), value < 3329 ? Code::kOk : Code::kInvalidInput)
          << index << " " << value;
    }
  }
}

TEST(MlKemTest, RefusesKeysOfTheWrongSize) {
  const PrivateKey key = SomeKey();
  for (const size_t size : {size_t{0}, kPublicKeySize - 1, kPublicKeySize + 1}) {
    EXPECT_EQ(PublicKey::Parse(Bytes(size)).code(), Code::kInvalidInput);
  }
  for (const size_t size : {size_t{0}, kPrivateKeySize - 1, kPrivateKeySize + 1}) {
    Bytes resized = Copy(key.Serialize().Expose());
    resized.resize(size);
    EXPECT_EQ(PrivateKey::Parse(resized).code(), Code::kInvalidInput);
  }
}

TEST(MlKemTest, RefusesAPrivateKeyWhosePublicPartIsDamaged) {
  const Bytes valid = Copy(SomeKey().Serialize().Expose());
  for (const size_t at : {kPublicKeyOffset, kHashOffset - 1, kHashOffset, kHashOffset + 31}) {
    Bytes key = valid;
    key[at] ^= 1;
    EXPECT_EQ(PrivateKey::Parse(key).code(), Code::kInvalidInput) << at;
  }
  for (const int value : {3328, 3329}) {
    Bytes key = valid;
    const MutableBytes public_key = MutableBytes(key).subspan(kPublicKeyOffset, kPublicKeySize);
    SetCoefficient(public_key, 0, value);
    std::ranges::copy(Sha3With256Bits({public_key}), &key[kHashOffset]);
    EXPECT_EQ(PrivateKey::Parse(key).ok(), value == 3328);
  }
}

TEST(MlKemTest, ReportsAFailureOfRandomness) {
  for (const size_t available : {0U, 32U}) {
    test::FixedRandom random{Bytes(available)};
    EXPECT_EQ(PrivateKey::Generate(random).code(), Code::kFailed);
  }
  test::FixedRandom broken;
  EXPECT_EQ(SomeKey().public_key().Encapsulate(broken).code(), Code::kFailed);
}

}  // namespace
}  // namespace nomen::mlkem
