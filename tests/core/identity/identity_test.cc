// Examples of each rule in docs/formats/identities.md.

#include "nomen/identity.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>

#include "core/identity/domain.h"
#include "tests/support/results.h"
#include "tests/support/vectors.h"

namespace nomen {
namespace {

using test::Must;

struct Case {
  std::string typed;
  std::string expected;
};

void ExpectSpellings(std::initializer_list<Case> cases) {
  for (const auto& [typed, canonical] : cases) {
    const Result<Identity> identity = Identity::Parse(typed);
    EXPECT_EQ(identity.ok() ? identity->text() : identity.error().message, canonical) << typed;
    EXPECT_TRUE(test::IsOk(Identity::ParseCanonical(canonical))) << canonical;
    EXPECT_EQ(Identity::ParseCanonical(typed).ok(), typed == canonical) << typed;
  }
}

void ExpectRefusals(std::initializer_list<Case> cases) {
  for (const auto& [typed, reason] : cases) {
    const Result<Identity> identity = Identity::Parse(typed);
    EXPECT_EQ(identity.code(), Code::kInvalidInput) << typed;
    if (identity.ok()) continue;
    EXPECT_THAT(identity.error().message, testing::HasSubstr(reason)) << typed;
  }
}

std::string Repeat(std::string_view text, size_t count) {
  std::string repeated;
  while (count-- > 0) repeated += text;
  return repeated;
}

TEST(IdentityTest, MatchesTheVectors) {
  const auto vectors = nlohmann::json::parse(test::OwnVectors("identities.json"));
  ASSERT_EQ(vectors.size(), 57U);
  for (const auto& vector : vectors) {
    if (vector.at("canonical").is_null()) {
      ExpectRefusals({{vector.at("typed"), ""}});
    } else {
      ExpectSpellings({{vector.at("typed"), vector.at("canonical")}});
    }
  }
}

TEST(IdentityTest, TrimsAndUnwraps) {
  ExpectSpellings({
      {"\u3000\ufeff\u202fbob\u2007\r\n", "bob"},
      {"Bob Example <bob@example.com>", "bob@example.com"},
      {"Bob<MailTo:bob@example.com>", "bob@example.com"},
      {"J\u00fcrgen O'Neil (Sales)\t<j@example.com>", "j@example.com"},
      {R"("eve@example.com; <x>" <bob@example.com>)", "bob@example.com"},
      {R"("Bob \", \\" Example <bob@example.com>)", "bob@example.com"},
      {"'bob'@example.com", "'bob'@example.com"},
      {"mailto:a%2Bb@example.com", "a%2bb@example.com"},
  });
  ExpectRefusals({
      {"Example, Bob <bob@example.com>", "U+002C (,) outside double quotes"},
      {"eve; <bob@example.com>", "U+003B (;) outside"},
      {"<eve> <bob@example.com>", "U+003C (<) outside"},
      {R"("Eve" eve@example.com "Bob" <bob@example.com>)", "U+0040 (@) outside"},
      {R"("a\\", b" <bob@example.com>)", "U+002C (,) outside"},
      {R"("Bob <bob@example.com>)", "unclosed double quote"},
      {"ecu-7\nBob <bob@example.com>", "U+000A"},
      {"<ecu-7>", "U+003C"},
      {"<bob@example.com", "U+003C"},
      {"<bob@example.com>>", "U+003E"},
      {"< bob@example.com>", "U+0020"},
      {"mailto:<bob@example.com>x", "U+003C"},
      {"mailto:", "empty"},
      {"mailto:mailto:bob@example.com", "would change"},
      {"'bob@example.com'", "a domain cannot hold U+0027 (')"},
      {"mailto:bob@example.com?subject=Hi", "a domain cannot hold U+003F (?)"},
  });
}

TEST(IdentityTest, MacAddressesHaveOneSeparator) {
  ExpectSpellings({
      {"0F-1e-2D-3c-4B-5a", "0f:1e:2d:3c:4b:5a"},
      {"AA-BB-CC:00-11-22", "aa-bb-cc:00-11-22"},
      {"AA-BB-CC-00-11-2G", "aa-bb-cc-00-11-2g"},
      {"AA.BB.CC.00.11.22", "aa.bb.cc.00.11.22"},
      {"AA-BB-CC-00-11-22-33", "aa-bb-cc-00-11-22-33"},
  });
}

TEST(IdentityTest, PhoneNumbersKeepTheirDigits) {
  ExpectSpellings({
      {"+683 4002", "+6834002"},
      {"+1.234.567.890.123-45", "+123456789012345"},
      {"+39 (06) 6988", "+39066988"},
      {"+1-Tag", "+1-tag"},
      {"+123@example.com", "+123@example.com"},
      {"202-555-0143", "202-555-0143"},
  });
  ExpectRefusals({
      {"+123456", "7 to 15 digits"},
      {"+1234567890123456", "7 to 15 digits"},
      {"+44 ( 0 ) 20 7946 0958", "ambiguous"},
  });
}

TEST(IdentityTest, UrisKeepTheirCaseBeyondTheHost) {
  ExpectSpellings({
      {"HTTPS://Bob:X@Example.COM:443/A@B?C#D", "https://Bob:X@example.com:443/A@B?C#D"},
      {"Git+SSH://HOST?Q@R", "git+ssh://host?Q@R"},
      {"X://HOST#F", "x://host#F"},
      {"FILE:///Etc", "file:///Etc"},
      {"DID:Key:z6Mk", "did:Key:z6Mk"},
      {"URN:X:HTTP://A", "urn:X:HTTP://A"},
      {"TEL:AbC", "tel:abc"},
  });
  ExpectRefusals({
      {"https://m\u00fcnchen.example", "ASCII only, and cannot hold U+00FC"},
      {"https://example.com/a b", "U+0020"},
      {"urn:a;b", "U+003B"},
      {"://example.com", "scheme"},
      {"1x://example.com", "scheme"},
      {"bob@x://example.com", "scheme"},
  });
}

TEST(IdentityTest, FoldsCaseAndComposition) {
  ExpectSpellings({
      {"J\u030c", "\u01f0"},  // Composes in lower case only.
      {"\u2126\u212b", "\u03c9\u00e5"},
      {"\u1e9e\u0131", "\u00df\u0131"},
      {"\u1112\u1161\u11ab", "\ud55c"},
      {"q\u0307\u0323", "q\u0323\u0307"},
      {"\u13a0", "\uab70"},
      {"\U00010570", "\U00010597"},  // New in Unicode 14.0.
      {"\u0587\u0e33\u0eb3\u0edc\u0edd", "\u0587\u0e33\u0eb3\u0edc\u0edd"},
      {"M\u00dcNCHEN.example.", "m\u00fcnchen.example."},  // With no @, it is not a domain.
      {"\u03c2", "\u03c3"},
  });
}

TEST(IdentityTest, NamesTheCharacterThatItRefuses) {
  ExpectRefusals({
      {"\u212a", "U+212A, which would turn into an ASCII character"},
      {"I\u0307pek", "U+0130, which would turn into"},
      {"a\u037eb", "U+037E, which would turn into"},
      {"a\u1fefb", "U+1FEF, which would turn into"},
      {"a\x7f", "U+007F, a control character"},
      {"a\u009b", "U+009B, a control character"},
      {"a\u00adb", "U+00AD, a formatting or invisible"},
      {"a\u3164b", "U+3164, a formatting or invisible"},
      {"a\ufeffb", "U+FEFF, a formatting or invisible"},
      {"a\ue000", "U+E000, a private-use"},
      {"\ufb01sh", "U+FB01, a compatibility"},
      {"\u1e9b", "U+1E9B, a compatibility"},
      {"a\u2028b", "U+2028, which is white space"},
      {"a\"b", "U+0022"},
      {"a<\u0338", "U+003C"},
      {"\U0001e4d0", "U+1E4D0, which is not a character of Unicode 14.0"},
      {"\uffff", "U+FFFF"},
      {"j\xfcrgen", "byte 0xfc"},
      {"J\xfcrgen <j@example.com>", "byte 0xfc"},
      {"\xc0\xaf", "byte 0xc0"},
      {"\xed\xa0\x80", "byte 0xed"},
      {"\xf4\x90\x80\x80", "byte 0xf4"},
      {"a\xe2\x82", "byte 0xe2"},
  });
}

TEST(IdentityTest, AllowsJoinersOnlyWhereTheyShow) {
  for (const char* name : {"\u0915\u094d\u200d\u0937", "\u0915\u094d\u200c\u0937",
                           "\u0645\u06cc\u200c\u062e", "\u0628\u064e\u200c\u064e\u0627"}) {
    ExpectSpellings({{name, name}});
  }
  // The virama is next to the joiner once the marks are in order.
  ExpectSpellings({{"\u0915\u094d\u093c\u200d", "\u0915\u093c\u094d\u200d"}});
  ExpectRefusals({
      {"a\u200db", "U+200D, a joiner"},
      {"\u200c\u0628", "U+200C, a joiner"},
      {"\u0628\u200c", "U+200C"},
      {"\u0627\u200c\u0628", "U+200C"},
      {"\u0628\u200d\u0628", "U+200D"},
      {"\u0628\u200c\u200c\u0628", "U+200C"},
      {"\u0628\u200c@\u0628", "U+200C"},
  });
}

TEST(IdentityTest, LimitsTheResultAndWhatIsTyped) {
  ExpectSpellings({
      {Repeat("\u1112\u1161\u11ab", 85), Repeat("\ud55c", 85)},
      {Repeat(" ", 4095) + "a", "a"},
  });
  ExpectRefusals({
      {Repeat("\u023a", 86), "this one has 258"},  // Its lower case is a byte longer.
      {Repeat("a", 244) + "@example.com", "this one has 256"},
      {Repeat(" ", 4096) + "a", "4096"},
  });
}

TEST(IdentityTest, OnlyAnAddressHasADomain) {
  EXPECT_EQ(Must(Identity::Parse("Bob@M\u00fcnchen.Example.")).domain(), "xn--mnchen-3ya.example");
  for (const char* name : {"example.com", "ssh://bob@example.com", "urn:bob@example.com"}) {
    EXPECT_EQ(Must(Identity::Parse(name)).domain(), std::nullopt) << name;
  }
}

TEST(IdentityTest, ParseCanonicalGivesTheRightSpelling) {
  EXPECT_EQ(Identity::ParseCanonical("Bob@example.com").error().hint,
            "write it as bob@example.com");
}

TEST(DomainTest, TakesItsAsciiForm) {
  const std::string longest = Repeat(Repeat("a", 63) + ".", 3) + Repeat("a", 61);
  for (const auto& [typed, canonical] : std::initializer_list<Case>{
           {"Example.COM.", "example.com"},
           {"localhost", "localhost"},
           {"-_.ab--c", "-_.ab--c"},
           {"XN--ZZ.example", "xn--zz.example"},
           {"Fa\u00df.de", "xn--fa-hia.de"},
           {"\u4f8b\u3048.\u30c6\u30b9\u30c8", "xn--r8jz45g.xn--zckzah"},
           {"\u0645\u062b\u0627\u0644.1a", "xn--mgbh0fb.1a"},
           {"\u0646\u0627\u0645\u0647\u200c\u0627\u06cc.com", "xn--mgba3gch31f060k.com"},
           {longest + ".", longest},
       }) {
    EXPECT_EQ(Must(CanonicalDomain(typed)), canonical);
    EXPECT_EQ(Must(CanonicalDomain(" " + canonical + "\r\n")), canonical);
    EXPECT_EQ(Must(Identity::Parse("a@" + typed)).domain(), canonical);
  }
  EXPECT_THAT(CanonicalDomain(longest + "a").error().message, testing::HasSubstr("at most 253"));
}

TEST(DomainTest, RefusesWhatIdna2008Does) {
  for (const auto& [typed, reason] : std::initializer_list<Case>{
           {".", "empty"},
           {".example.com", "start with a dot"},
           {"example..com", "repeat"},
           {"*.example.com", "U+002A (*)"},
           {"example.com:443", "U+003A (:)"},
           {"[192.0.2.1]", "U+005B ([)"},
           {Repeat("a", 64), "at most 63"},
           {Repeat("a", 56) + "\u00fc", "at most 63"},
           {"example\u3002com", "U+3002"},
           {"\u2603.example", "U+2603"},
           {"\u00fc_", "U+005F"},
           {"\u19da", "U+19DA"},       // libidn2 2.3.4 to 2.3.7 accept this one,
           {"\U00030000", "U+30000"},  // and those from 2.3.4 on accept this.
           {"\u0301a", "combining mark U+0301"},
           {"\u093e\u0915", "combining mark U+093E"},
           {"-\u00fc", "hyphen"},
           {"\u00fc-", "hyphen"},
           {"xn--\u00fc", "hyphen"},
           {"a\u05d0", "directions"},
           {"\u05d0a\u05d0", "directions"},
           {"1\u05d0", "directions"},
           {"\u0661", "directions"},
           {"\u0627\u06611", "directions"},
           {"\u05d0\u02b9\u05b0", "directions"},
       }) {
    ExpectRefusals({{"a@" + typed, reason}});
    EXPECT_EQ(CanonicalDomain(typed).code(), Code::kInvalidInput) << typed;
  }
  for (const char* typed : {"", "@example.com", "bob@example.com", "https://example.com"}) {
    EXPECT_EQ(CanonicalDomain(typed).code(), Code::kInvalidInput) << typed;
  }
}

}  // namespace
}  // namespace nomen
