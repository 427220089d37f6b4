// Addresses, fingerprints and the invites that carry them.

#include "core/trust/invite.h"

#include <gmock/gmock.h>

#include <cctype>
#include <string>

#include "core/base/bech32.h"
#include "core/base/hex.h"
#include "tests/core/trust/documents.h"
#include "tests/support/saved_text.h"

namespace nomen::trust {
namespace {

using namespace std::string_literals;
using test::IsRefused;
using test::Must;

Address At(std::string_view text) { return Must(Address::Parse(text)); }

TEST(Address, HasOneSpelling) {
  const std::pair<std::string, std::string> cases[] = {
      {"localhost:1", "localhost:1"},
      {"Keys.Example.COM.:65535", "keys.example.com:65535"},
      {"1st_key-server.xn--p1ai:80", "1st_key-server.xn--p1ai:80"},
      {"192.0.2.255:80", "192.0.2.255:80"},
      {"[::]:80", "[::]:80"},
      {"[0:0:0:0:0:0:0:1]:80", "[::1]:80"},
      {"[2001:0DB8:0::0]:80", "[2001:db8::]:80"},
      {"[2001:db8::1:1:1:1:1]:80", "[2001:db8:0:1:1:1:1:1]:80"},
      {"[2001:0:0:1:0:0:0:1]:80", "[2001:0:0:1::1]:80"},
      {"[2001:db8:0:0:1:0:0:1]:80", "[2001:db8::1:0:0:1]:80"},
      {"[::ffff:192.0.2.1]:80", "[::ffff:c000:201]:80"},
  };
  for (const auto& [typed, canonical] : cases) {
    EXPECT_EQ(At(typed).text(), canonical);
    EXPECT_EQ(Must(Address::ParseCanonical(canonical)), At(typed));
    EXPECT_EQ(Address::ParseCanonical(typed).ok(), typed == canonical) << typed;
  }
}

TEST(Address, GivesItsParts) {
  EXPECT_EQ(At("[2001:db8::1]:7443").host(), "2001:db8::1");
  EXPECT_EQ(At("[2001:db8::1]:7443").port(), 7443);
  EXPECT_EQ(At("[2001:db8::1]:7443").kind(), Address::Kind::kIpv6);
  EXPECT_EQ(At("192.0.2.1:1").kind(), Address::Kind::kIpv4);
  EXPECT_EQ(At("192.0.2.1.example:1").kind(), Address::Kind::kDnsName);
}

TEST(Address, SaysWhyItRefuses) {
  const std::pair<const char*, std::vector<std::string>> cases[] = {
      {"has no port", {"", "example.com", "[::1]"}},
      {"is a URL", {"https://example.com:443"}},
      {"needs a port", {"a:", "a:0", "a:080", "a:65536", "a:+80", "a:-1", "a:80 ", "a:80/", "a:x"}},
      {"malformed IPv6", {"[]:1", "[1::2::3]:1", "[fe80::1%eth0]:1", "[a.b]:1", "[::1\0]:1"s}},
      {"neither an ASCII host name",
       {":1", ".:1", "a..b:1", "a b:1", "u@a:1", "é.example:1", "::1:1", "[::1:1", "a\0b:1"s,
        "256.0.0.1:1", "192.0.2.01:1", "192.0.2.1.:1", "127.1:1", "2130706433:1", "0x7f000001:1",
        std::string(64, 'a') + ":1"}},
  };
  for (const auto& [reason, texts] : cases) {
    for (const std::string& text : texts) {
      EXPECT_TRUE(IsRefused(Address::Parse(text), Code::kInvalidInput, reason)) << text;
    }
  }
  EXPECT_TRUE(IsRefused(Address::Parse("\x1b[2J"), Code::kInvalidInput, "\"\\x1b[2J\""));
}

TEST(Address, KnowsLoopback) {
  for (const char* text :
       {"localhost:1", "a.localhost:1", "127.0.0.1:1", "127.9.9.9:1", "[::1]:1"}) {
    EXPECT_TRUE(At(text).IsLoopback()) << text;
  }
  for (const char* text : {"localhost.example:1", "notlocalhost:1", "127.example:1", "0.0.0.0:1",
                           "128.0.0.1:1", "[::]:1", "[::11]:1"}) {
    EXPECT_FALSE(At(text).IsLoopback()) << text;
  }
}

constexpr std::string_view kFingerprint =
    "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

TEST(Fingerprint, IsSixtyFourDigits) {
  const std::string digits(kFingerprint);
  EXPECT_EQ(Must(Fingerprint::Parse(digits)).bytes()[31], 0x1f);
  EXPECT_EQ(Must(Fingerprint::Parse(" 0001 " + test::Replaced(digits.substr(4), 'a', "A") + "\r\n"))
                .text(),
            digits);
  for (const std::string& bad : {""s, digits.substr(2), digits + "00", "g" + digits.substr(1)}) {
    EXPECT_TRUE(IsRefused(Fingerprint::Parse(bad), Code::kInvalidInput, "64 hexadecimal")) << bad;
  }
}

std::string TextOf(const Invite& invite) { return std::string(AsText(invite.Text().Expose())); }

class InviteTest : public testing::Test {
 protected:
  static std::string InBech32m(const test::Document& document) {
    return std::string(AsText(ToBech32m("nomen", document.bytes()).Expose()));
  }

  static Result<Invite> Read(const std::string& saved) { return Invite::Parse(AsBytes(saved)); }

  const Fingerprint fingerprint_ = Must(Fingerprint::Parse(kFingerprint));
  const Bytes secret_ = test::SeededRandom("invite").Take(32);
  const test::Document fields_ = {
      {"version", Encoder().U8(1)},
      {"address", Encoder().Text8("keys.example.com:7443")},
      {"fingerprint", Encoder().Fixed(fingerprint_.bytes())},
      {"number", Encoder().U64(0xf102030405060708)},
      {"secret", Encoder().Fixed(secret_)},
  };
  const std::string text_ = InBech32m(fields_);
};

TEST_F(InviteTest, IsWrittenAndReadAsSpecified) {
  test::FixedRandom random(Encoder().U64(0xf102030405060708).Fixed(secret_).ToBytes());
  const Address address = At("keys.example.com:7443");
  EXPECT_EQ(TextOf(Must(Invite::Generate(address, fingerprint_, random))), text_);

  const Invite invite = Must(Read(text_));
  EXPECT_EQ(invite.address, address);
  EXPECT_EQ(invite.fingerprint, fingerprint_);
  EXPECT_EQ(invite.number, 0xf102030405060708);
  EXPECT_EQ(ToHex(invite.secret.Expose()), ToHex(secret_));
}

TEST_F(InviteTest, IsNotMadeWithoutRandomness) {
  for (const size_t size : {0U, 39U}) {
    test::FixedRandom random{Bytes(size)};
    EXPECT_EQ(Invite::Generate(At("a:1"), fingerprint_, random).code(), Code::kFailed);
  }
}

TEST_F(InviteTest, CarriesTheLongestAddress) {
  const std::string label = std::string(63, 'a') + ".";
  const std::string longest = label + label + label + std::string(58, 'a') + ":7443";
  ASSERT_EQ(longest.size(), 255);
  EXPECT_TRUE(
      IsRefused(Address::Parse("a." + longest.substr(1)), Code::kInvalidInput, "255 bytes"));
  const std::string text = InBech32m(fields_.With("address", Encoder().Text8(longest)));
  EXPECT_EQ(Must(Read(text)).address.text(), longest);
  EXPECT_LE(text.size(), 1023);  // Within the checksum's guarantee.
}

TEST_F(InviteTest, SurvivesWrappingQuotingAndAChangeOfCase) {
  std::string wrapped;
  for (size_t i = 0; i < text_.size(); i += 37) wrapped += text_.substr(i, 37) + "\n";
  std::string upper = wrapped;
  for (char& c : upper) c = static_cast<char>(std::toupper(c));
  for (const std::string& text :
       {text_ + "\n", wrapped, upper, "N" + wrapped.substr(1),
        test::Replaced(wrapped, '\n', " ") + "\n", test::Quoted(wrapped)}) {
    for (const auto& [how, saved] : test::SavedForms(text)) {
      EXPECT_EQ(TextOf(Must(Read(saved))), text_) << how << "\n" << text;
    }
  }
}

TEST_F(InviteTest, RefusesEverySlipAndRepeatsNoneOfIt) {
  const auto expect_refused = [](const std::string& text, size_t place) {
    const Result<Invite> invite = Read(text);
    ASSERT_EQ(invite.code(), Code::kInvalidInput) << text;
    EXPECT_EQ(invite.error().message, place < 6
                                          ? "this is not an invite"
                                          : "the invite is cut short or has a wrong character");
    EXPECT_EQ(invite.error().hint, Read(place < 6 ? "" : "nomen1").error().hint);
  };
  for (size_t i = 0; i < text_.size(); ++i) {
    expect_refused(text_.substr(0, i), i);
    expect_refused(std::string(text_).erase(i, 1), i);
    expect_refused(std::string(text_).insert(i, "q"), i);
    expect_refused(std::string(text_).replace(i, 1, text_[i] == 'q' ? "p" : "q"), i);
  }
  expect_refused(text_ + text_, 6);
  expect_refused(text_ + '\0', 0);
  expect_refused(text_ + std::string(Invite::kMaxSavedSize, ' '), 0);
}

TEST_F(InviteTest, RefusesWhatIsIllFormedUnderAGoodChecksum) {
  const test::Fault faults[] = {
      {"version", Encoder().U8(2), "unknown version"},
      {"address", Encoder().Text8("Keys.example.com:7443"), "malformed"},
      {"address", Encoder().Text8(""), "malformed"},
      {"address", Encoder().U8(200).Literal("a:1"), "malformed"},
      {"secret", Encoder().Fixed(Bytes(31)), "malformed"},
      {"secret", Encoder().Fixed(Bytes(33)), "malformed"},
  };
  for (const auto& [field, value, reason] : faults) {
    EXPECT_TRUE(
        IsRefused(Read(InBech32m(fields_.With(field, value))), Code::kInvalidInput, reason));
  }
  EXPECT_TRUE(IsRefused(Read(InBech32m({})), Code::kInvalidInput, "malformed"));
}

}  // namespace
}  // namespace nomen::trust
