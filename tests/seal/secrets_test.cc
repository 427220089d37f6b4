// The seals whose secrets people hold. tests/custody/seals_test.py has the tokens.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <string>

#include "seal/passphrase.h"
#include "seal/shamir.h"
#include "seal/shares.h"
#include "tests/support/fakes.h"
#include "tests/support/results.h"

namespace nomen::seal {
namespace {

using test::Must;

class HeldSecretTest : public testing::Test {
 protected:
  bool GivesTheKey(const Seal& seal, ByteView wrapped) const {
    const Result<SecretKey> key = seal.Unwrap(wrapped);
    return key.ok() && std::ranges::equal(key->Expose(), key_.Expose());
  }

  void ExpectEveryByteCounts(const Seal& seal, const Bytes& wrapped) const {
    ASSERT_TRUE(GivesTheKey(seal, wrapped));
    for (size_t i = 0; i < wrapped.size(); ++i) {
      Bytes changed = wrapped;
      changed[i] ^= 1;
      EXPECT_EQ(seal.Unwrap(changed).code(), Code::kInvalidInput) << i;
      EXPECT_EQ(seal.Unwrap(ByteView(wrapped).first(i)).code(), Code::kInvalidInput) << i;
    }
  }

  static Passphrase Cheap(std::string_view text) {
    return Must(Passphrase::FromText(AsBytes(text), Passphrase::kMinWork));
  }
  static std::string TextOf(const Share& share) {
    return std::string(AsText(share.ToText().Expose()));
  }

  test::SeededRandom random_{"held"};
  const SecretKey key_ = Must(random_.NewKey());
  const Shares dealt_ = Must(Shares::Deal(3, 5, random_));
};

TEST_F(HeldSecretTest, APassphraseIsTheSameHoweverItIsSaved) {
  const Bytes wrapped = Must(Cheap("caf\u00e9 au lait").Wrap(key_, random_));
  for (const char* same :
       {"cafe\u0301 au lait", "\ufeffcaf\u00e9 au lait \r\n\r\n", "\uff43af\u00e9\u3000au lait"}) {
    EXPECT_TRUE(GivesTheKey(Cheap(same), wrapped)) << same;
  }
  for (const char* other : {"cafe au lait", "Caf\u00e9 au lait", "caf\u00e9  au lait"}) {
    EXPECT_FALSE(GivesTheKey(Cheap(other), wrapped)) << other;
  }
  for (const std::string& bad : {std::string(), {" \n"}, {"two\nlines"}, std::string(1025, 'x')}) {
    EXPECT_EQ(Passphrase::FromText(AsBytes(bad)).code(), Code::kInvalidInput) << bad;
  }
}

TEST_F(HeldSecretTest, AWrappedKeyCannotBeChanged) {
  const Passphrase passphrase = Cheap("some words");
  Bytes wrapped = Must(passphrase.Wrap(key_, random_));
  ExpectEveryByteCounts(passphrase, wrapped);
  wrapped[0] = 40;  // A thousand terabytes of scrypt.
  EXPECT_EQ(passphrase.Unwrap(wrapped).code(), Code::kInvalidInput);
  ExpectEveryByteCounts(dealt_, Must(dealt_.Wrap(key_, random_)));
}

TEST_F(HeldSecretTest, ExactlyTheSetsOfThreeOrMoreSharesOpenIt) {
  const Bytes wrapped = Must(dealt_.Wrap(key_, random_));
  for (unsigned subset = 0; subset < 32; ++subset) {
    Shares shares = Must(Shares::Of(wrapped));
    for (unsigned i = 0; i < 5; ++i) {
      if ((subset >> i & 1) != 0) Must(shares.Add(dealt_.at_hand()[i]));
    }
    EXPECT_EQ(GivesTheKey(shares, wrapped), std::popcount(subset) >= 3) << subset;
  }
}

TEST_F(HeldSecretTest, TheLargestSetOpens) {
  const Shares all = Must(Shares::Deal(255, 255, random_));
  EXPECT_TRUE(GivesTheKey(all, Must(all.Wrap(key_, random_))));
  EXPECT_EQ(Shares::Deal(2, 256, random_).code(), Code::kInvalidInput);
}

TEST_F(HeldSecretTest, OneShareShortLeavesEverySecretPossible) {
  std::array<Point, 3> points = {
      {{1, dealt_.at_hand()[0].value}, {2, dealt_.at_hand()[1].value}, {3, {}}}};
  std::set<uint8_t> secrets;
  for (int guess = 0; guess < 256; ++guess) {
    points[2].y.ExposeForWriting()[0] = static_cast<uint8_t>(guess);
    secrets.insert(Interpolate(points).Expose()[0]);
  }
  EXPECT_EQ(secrets.size(), 256U);

  // Nor do the two lie on a line through the secret.
  points[2].y = dealt_.at_hand()[2].value;
  EXPECT_FALSE(std::ranges::equal(Interpolate(std::span(points).first(2)).Expose(),
                                  Interpolate(points).Expose()));
}

TEST_F(HeldSecretTest, EverySlipInAShareIsNamedByItsLine) {
  const std::string first = TextOf(dealt_.at_hand()[0]) + "\n";
  const std::string second = TextOf(dealt_.at_hand()[1]);
  const auto expect_named = [&](const std::string& typed) {
    if (typed == second) return;
    const auto found = FindShares(AsBytes(first + typed + "\n" + first), "the file");
    ASSERT_FALSE(found.ok()) << typed;
    EXPECT_EQ(found.error().message, "the share in line 2 of the file is mistyped or cut short");
  };
  for (size_t i = 0; i < second.size(); ++i) {
    for (const char typo : std::string_view("qpzl01bo")) {
      expect_named(std::string(second).replace(i, 1, 1, typo));
    }
    expect_named(std::string(second).erase(i, 1));
    if (i == 0) continue;
    std::string swapped = second;
    std::swap(swapped[i - 1], swapped[i]);
    expect_named(swapped);
  }
}

TEST_F(HeldSecretTest, AWellFormedShareThatWasNotDealtIsRefusedAlone) {
  Shares shares = Must(Shares::Of(Must(dealt_.Wrap(key_, random_))));
  Share made_up = dealt_.at_hand()[1];
  made_up.value.ExposeForWriting()[31] ^= 1;
  EXPECT_EQ(shares.Add(made_up).error().message, "share 2 is not the one that was dealt");
  for (const int number : {0, 1, 6}) {
    made_up = dealt_.at_hand()[1];
    made_up.number = static_cast<uint8_t>(number);
    EXPECT_EQ(shares.Add(made_up).code(), Code::kInvalidInput) << number;
  }
  EXPECT_TRUE(shares.at_hand().empty());
}

}  // namespace
}  // namespace nomen::seal
