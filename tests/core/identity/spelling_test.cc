// What holds for every name, and that the function has not changed.

#include "core/identity/spelling.h"

#include <gtest/gtest.h>
#include <uninorm.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include "core/base/hex.h"
#include "core/base/printable.h"
#include "core/identity/domain.h"
#include "core/identity/unicode.h"
#include "core/symmetric/sha3.h"
#include "nomen/identity.h"

namespace nomen::names {
namespace {

// The canonical spelling, or nothing: none is empty.
std::string Canonical(std::string_view typed) {
  const Result<Identity> identity = Identity::Parse(typed);
  return identity.ok() ? identity->text() : "";
}

std::string Decomposed(std::string_view text) {
  std::array<uint8_t, 4096> buffer;
  size_t size = buffer.size();
  EXPECT_EQ(u8_normalize(UNINORM_NFD, AsBytes(text).data(), text.size(), buffer.data(), &size),
            buffer.data());
  return std::string(AsText(ByteView(buffer).first(size)));
}

// If this fails, names have changed their keys. Find the cause; never update the digest.
// docs/formats/identities.md defines it for other implementations.
TEST(SpellingTest, NeverChangesForAnyCodePoint) {
  const std::vector<std::pair<std::string, std::string>> contexts = {
      {"a", "\u0323\u0301"},       // Ordering and composition of marks
      {"", "\u200d"},              // Viramas
      {"", "\u200c\u0628"},        // Joining types
      {"\u0628\u200c", ""},        //
      {"\u0628", "\u200c\u0628"},  //
      {"a@", ""},                  // What a label may hold, and start with
      {"a@a", ""},                 // Directions
      {"a@\u05d0", ""},            //
      {"a@\u05d0", "1"},           //
      {"a@\u05d0", "\u0661"},      //
  };
  std::string results;
  for (char32_t c = 0; c <= 0x10ffff; ++c) {
    if (c >= 0xd800 && c <= 0xdfff) continue;
    const std::string character = unicode::ToUtf8({&c, 1});
    const std::string last = Canonical("0" + character);
    results.append(last).append("\n");
    if (last.empty()) continue;
    for (const auto& [before, after] : contexts) {
      results.append(Canonical(std::string(before).append(character).append(after))).append("\n");
    }
    const bool hides_bracket = c == U'\u226e' || c == U'\u226f';  // A struck-through < or >.
    ASSERT_EQ(Canonical(Decomposed("0" + character)), hides_bracket ? "" : last) << uint32_t{c};
  }
  EXPECT_EQ(ToHex(Sha3With256Bits({AsBytes(results)})),
            "a39cf15d56037ea27ce10589237adb4227796f37b8a0826b9e57093269eb6630");
}

// Seeded strings of up to `most` pieces.
std::vector<std::string> Mixtures(const std::vector<std::string>& pieces, size_t most) {
  std::mt19937 random(14);
  std::vector<std::string> mixtures(50000);
  for (std::string& text : mixtures) {
    for (size_t n = 1 + random() % most; n > 0; --n) text += pieces[random() % pieces.size()];
  }
  return mixtures;
}

std::vector<std::string> AwkwardNames() {
  return Mixtures({"a",        "B",      "I",      "J",      "7",       "1234",   "@",
                   "@x.",      "@X",     ".",      "-",      "_",       "+",      "(0)",
                   " ",        "<",      ">",      "\"",     "\\",      ",",      ":",
                   "://",      "/",      "URN:",   "xn--",   "mailto:", "<a@b>",  "AA-BB-CC-",
                   "00-11-22", "\x1b",   "\xc3",   "\u0301", "\u0307",  "\u030c", "\u0323",
                   "\u0338",   "\u0345", "\u03a3", "\u03c2", "\u0391",  "\u00dc", "\u1e9e",
                   "\u1112",   "\u1161", "\u11ab", "\u05d0", "\u0628",  "\u0661", "\u094d",
                   "\u200c",   "\u200d", "\ufeff", "\u00a0", "\u212a"},
                  6);
}

TEST(SpellingTest, AnyInputGivesAFixedPointOrAHarmlessError) {
  size_t accepted = 0;
  size_t addresses = 0;
  for (const std::string& typed : AwkwardNames()) {
    SCOPED_TRACE(Printable(typed));
    const Result<Identity> identity = Identity::Parse(typed);
    if (!identity.ok()) {
      const Error& error = identity.error();
      ASSERT_EQ(error.code, Code::kInvalidInput);
      ASSERT_FALSE(error.hint.empty());
      ASSERT_TRUE(std::ranges::all_of(error.message + error.hint,
                                      [](char c) { return c >= ' ' && c <= '~'; }));
      // Our own rules are at least as strict as the library's.
      ASSERT_EQ(error.message.find("libidn2"), std::string::npos);
      continue;
    }
    ++accepted;
    const std::string& text = identity->text();
    ASSERT_TRUE(Identity::ParseCanonical(text).ok());
    ASSERT_EQ(Printable(text), text);
    ASSERT_EQ(text.find_first_of(" ,;\"<>"), std::string::npos);
    ASSERT_EQ(Canonical("\ufeff " + typed + "\r\n"), text);
    if (const std::optional<std::string_view> domain = identity->domain()) {
      ++addresses;
      ASSERT_EQ(*CanonicalDomain(*domain), *domain);
      ASSERT_EQ(Canonical("Bob <mailto:" + text + ".>"), text);
    }
  }
  EXPECT_GT(accepted, 10000U);
  EXPECT_GT(addresses, 500U);
}

TEST(SpellingTest, CompositionAndAsciiCaseMakeNoDifference) {
  for (const std::string& typed : AwkwardNames()) {
    const std::string canonical = Canonical(typed);
    if (canonical.empty() || IsUri(canonical)) continue;
    std::string lower = typed;
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    ASSERT_EQ(Canonical(lower), canonical) << typed;
    ASSERT_EQ(Canonical(Decomposed(typed)), canonical) << typed;
  }
}

TEST(SpellingTest, TheShortCutAgreesWithTheDefinition) {
  std::vector<std::string> names =
      Mixtures({"a", "Z", "0", "1234567", ".", "-", "_", "+", "@", "Aa-", "0F-1e-2D-", "3c-4B-5a",
                "xn--", std::string(31, 'x'), std::string(32, 'Y'), std::string(190, 'z')},
               7);
  // Every byte, put into every place of a name of each form, and in place of every byte.
  for (const std::string form : {"", "Bob@x.org", "aa-bb-cc-00-11-22", "+1234567", "urn:A"}) {
    for (size_t at = 0; at <= form.size(); ++at) {
      for (int byte = 0; byte < 256; ++byte) {
        for (const size_t replaced : {0U, 1U}) {
          names.push_back(std::string(form).replace(at, replaced, 1, static_cast<char>(byte)));
        }
      }
    }
  }
  size_t taken = 0;
  for (const std::string& typed : names) {
    const std::optional<std::string> plain = SpellPlain(typed);
    if (!plain) continue;
    ++taken;
    const Result<std::string> general = Spell(typed);
    ASSERT_TRUE(general.ok()) << typed;
    ASSERT_EQ(*plain, *general);
  }
  EXPECT_GT(taken, 20000U);
}

TEST(SpellingTest, TheShortCutTakesTheUsualNames) {
  EXPECT_EQ(SpellPlain("Bob.Example+alerts@Mail-1.example.com"),
            "bob.example+alerts@mail-1.example.com");
  EXPECT_EQ(SpellPlain("ECU-Brake_07"), "ecu-brake_07");
}

}  // namespace
}  // namespace nomen::names
