#include "core/base/text.h"

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "core/base/armor.h"
#include "core/base/bech32.h"
#include "core/base/hex.h"
#include "tests/support/fakes.h"
#include "tests/support/results.h"
#include "tests/support/saved_text.h"
#include "tests/support/vectors.h"

namespace nomen {
namespace {

using namespace std::string_literals;
using test::Must;
using test::Utf16;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::string Decoded(std::string_view saved) {
  return std::string(Must(Text::Decode(AsBytes(saved))).Expose());
}

std::vector<std::pair<size_t, std::string>> LinesOf(std::string_view saved) {
  const Text text = Must(Text::Decode(AsBytes(saved)));
  std::vector<std::pair<size_t, std::string>> found;
  LineReader lines(text);
  while (const auto line = lines.Next()) found.emplace_back(line->number, line->text);
  return found;
}

TEST(Text, ReadsTheSameHoweverItWasSaved) {
  for (const auto& [how, saved] : test::SavedForms("one\n\ttwo 2\n")) {
    EXPECT_THAT(LinesOf(saved), ElementsAre(Pair(testing::_, "one"), Pair(testing::_, "\ttwo 2")))
        << how;
  }
}

TEST(Text, NumbersLinesAsAnEditorDoes) {
  EXPECT_EQ(Decoded("a\r\n\r\nb\rc\n\rd"), "a\n\nb\nc\n\nd");
  EXPECT_THAT(LinesOf("a\r\n\r\nb\rc\n \nd"),
              ElementsAre(Pair(1, "a"), Pair(3, "b"), Pair(4, "c"), Pair(6, "d")));
}

TEST(Text, MayBeEmpty) {
  for (const char* saved : {"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
    EXPECT_EQ(Decoded(saved), "");
    EXPECT_THAT(LinesOf(saved), ElementsAre());
  }
}

TEST(Text, KeepsEveryScriptFromUtf16) {
  for (const bool big : {false, true}) {
    EXPECT_EQ(Decoded(Utf16(u"\ufeffë日😀\u0a0d\u0100", big)), "ë日😀\u0a0d\u0100");
    EXPECT_EQ(Decoded(Utf16(u"一郎@example.jp", big)), "一郎@example.jp");
  }
}

TEST(Text, DropsTheSecondMarkOfAFileConvertedTwice) {
  EXPECT_EQ(Decoded(Utf16(u"\ufeff\ufeffa")), "a");
}

TEST(Text, LeavesLatin1ToTheNextParser) { EXPECT_EQ(Decoded("gr\xfc\xdf"), "gr\xfc\xdf"); }

TEST(Text, RefusesBinaryDataAndBrokenUtf16) {
  for (const std::string& saved : {
           "bob@example.com\0"s,                         // Not Chinese in UTF-16.
           "\xff\xfe\0\0a\0\0\0"s,                       // UTF-32.
           Utf16(u"\ufeffab") + "c",                     // Half a unit.
           Utf16(u"\ufeffa") + "\x3d\xd8",               // A high surrogate at the end,
           Utf16(u"\ufeff") + "\x3d\xd8" + Utf16(u"a"),  // or before a letter.
           Utf16(u"\ufeff") + "\x01\xde" + Utf16(u"a"),  // A low one alone.
           std::string(64, '\0'),
       }) {
    const Result<Text> text = Text::Decode(AsBytes(saved));
    ASSERT_EQ(text.code(), Code::kInvalidInput) << ToHex(AsBytes(saved));
    EXPECT_THAT(text.error().hint, HasSubstr("UTF-8"));
  }
}

TEST(Text, TellsLayoutFromLetters) {
  EXPECT_EQ(Unquoted(" >>\xc2\xa0>\tx > y"), "x > y");
  EXPECT_EQ(Unquoted("> >"), "");
  WipedVector<uint8_t> out = {'<'};
  AppendWithoutSpace(" a\tb\n\u00a0\u200b\ufeffà\v\f!", out);  // à ends in the byte a0 too.
  EXPECT_EQ(AsText(out), "<abà!");
  EXPECT_THAT(LinesOf("voilà"), ElementsAre(Pair(1, "voilà")));
}

std::string Framed(const std::string& body) {
  return "-----BEGIN A THING-----\n" + body + "-----END A THING-----\n";
}

Result<Bytes> Read(std::string_view saved) { return Dearmor("A THING", AsBytes(saved)); }

TEST(Armor, WritesTheBase64OfRfc4648) {
  EXPECT_EQ(Armor("A THING", {}), Framed(""));
  EXPECT_EQ(Armor("A THING", AsBytes("f")), Framed("Zg==\n"));
  EXPECT_EQ(Armor("A THING", AsBytes("fooba")), Framed("Zm9vYmE=\n"));
  EXPECT_EQ(Armor("A THING", test::Hex("fbefff")), Framed("++//\n"));
  EXPECT_EQ(Armor("A THING", Bytes(48)), Framed(std::string(64, 'A') + "\n"));
  EXPECT_EQ(Armor("A THING", Bytes(49)), Framed(std::string(64, 'A') + "\nAA==\n"));
}

TEST(Armor, RoundTripsAtEveryLength) {
  test::SeededRandom random("lengths");
  for (size_t size = 0; size <= 200; ++size) {
    const Bytes document = random.Take(size);
    ASSERT_EQ(Must(Read(Armor("A THING", document))), document) << size;
  }
}

TEST(Armor, IsFoundInAMailHoweverThatWasSaved) {
  const Bytes document = test::SeededRandom("mail").Take(200);
  const std::string armor = Armor("A THING", document);
  const std::string other = Armor("ANOTHER THING", AsBytes("other"));
  for (const std::string& text : {
           armor,
           "Subject: keys\n\nHere it is:\n" + armor + "-- \nOperations\n",
           "You wrote:\n" + test::Quoted(armor),
           std::string(other).append(armor).append(other),
           armor + test::Quoted(armor),
       }) {
    for (const auto& [how, saved] : test::SavedForms(text)) {
      EXPECT_EQ(Must(Read(saved)), document) << how << "\n" << text;
    }
  }
  EXPECT_EQ(Must(Read("Gr\xfc\xdf Gott\n" + armor)), document);
  EXPECT_EQ(Must(Read(test::Replaced(armor, ' ', "\u00a0"))), document);
  EXPECT_EQ(AsText(Must(Read(Framed("Z m9\n\nvYmE\n=\n")))), "fooba");
}

TEST(Armor, TakesOneEncodingAlone) {
  for (const char* body : {"Zg", "Zg=", "Zh==", "Zm9=", "Zg==Zg==", "Z===", "====", "=Zg=", "Zm-_",
                           "Zm9v!!!!", "Zm9v----", "Zm9v>", "Zm\xc3\xa9"}) {
    EXPECT_EQ(Read(Framed(body + "\n"s)).code(), Code::kDamaged) << body;
  }
}

TEST(Armor, SaysWhatIsMissingOrInDoubt) {
  const std::string armor = Armor("A THING", AsBytes("foobar"));
  for (size_t size = 0; size + 1 < armor.size(); ++size) {
    EXPECT_EQ(Read(armor.substr(0, size)).code(),
              size < armor.find('\n') ? Code::kInvalidInput : Code::kDamaged);
  }
  EXPECT_EQ(Read("hello\n").error().message, "there is no line -----BEGIN A THING-----");
  EXPECT_THAT(Read(armor.substr(0, 30)).error().message, HasSubstr("-----END A THING-----"));
  EXPECT_EQ(Read(armor + Framed("Zg==\n")).error().message,
            "a second, different document starts at line 4");
}

// The prefix that a reader of any prefix would find.
std::string PrefixOf(const std::string& text) {
  std::string prefix = text.substr(0, text.rfind('1'));
  for (char& c : prefix) c = static_cast<char>(std::tolower(c));
  return prefix;
}

std::optional<SecretBytes> Groups(const std::string& text) {
  return GroupsFromBech32m(PrefixOf(text), AsBytes(text));
}

TEST(Bech32m, TakesTheValidStringsOfBip350) {
  for (
      const std::string& text : {
          "A1LQFN3A"s,
          "a1lqfn3a"s,
          "an83characterlonghumanreadablepartthatcontainsthetheexcludedcharactersbioandnumber11sg7hg6"s,
          "11" + std::string(83, 'l') + "udsr8",
          "split1checkupstagehandshakeupstreamerranterredcaperredlc445v"s,
          "?1v759aa"s,
      }) {
    EXPECT_TRUE(Groups(text)) << text;
  }
  const std::string alphabet = "abcdef1l7aum6echk45nj3s0wdvt2fg8x9yrzpqzd3ryx";
  const SecretBytes groups = Groups(alphabet).value();
  ASSERT_EQ(groups.size(), 32);
  for (size_t i = 0; i < 32; ++i) EXPECT_EQ(groups.Expose()[i], 31 - i);

  const Bytes data = test::Hex("ffbbcdeb38bdab49ca307b9ac5a928398a418820");
  EXPECT_EQ(AsText(ToBech32m("abcdef", data).Expose()), alphabet);
  EXPECT_EQ(AsText(ToBech32m("a", {}).Expose()), "a1lqfn3a");
}

// The BIP's others are invalid for their prefix or their length, which are the caller's choice.
TEST(Bech32m, RefusesTheInvalidStringsOfBip350) {
  for (const char* text : {"qyrz8wqd2c9m", "y1b0jsk6g", "lt1igcx5c0", "in1muywd", "mm1crxm3i",
                           "au1s5cgom", "M1VUXWEZ"}) {
    EXPECT_FALSE(Groups(text)) << text;
  }
  EXPECT_FALSE(Groups("a12uel5l"));  // Valid as plain Bech32.
  EXPECT_FALSE(GroupsFromBech32m("b", AsBytes("a1lqfn3a")));
}

TEST(Bech32m, RefusesFillingThatItWouldNotWrite) {
  // 82 groups leave two bits, here both set.
  const std::string ones = "11" + std::string(83, 'l') + "udsr8";
  ASSERT_TRUE(Groups(ones));
  EXPECT_FALSE(FromBech32m("1", AsBytes(ones)));
  // One zero group is no byte and five bits.
  const std::string group = "a1qy52hkn";
  ASSERT_TRUE(Groups(group));
  EXPECT_FALSE(FromBech32m("a", AsBytes(group)));
}

TEST(Bech32m, RoundTripsAtEveryLength) {
  test::SeededRandom random("bech32m");
  for (size_t size = 0; size <= 330; ++size) {
    const Bytes data = random.Take(size);
    const SecretBytes text = ToBech32m("nomen", data);
    ASSERT_EQ(text.size(), 6 + (8 * size + 4) / 5 + 6);
    ASSERT_EQ(ToHex(FromBech32m("nomen", text.Expose()).value().Expose()), ToHex(data));
  }
}

TEST(Bech32m, RefusesEveryChangeButOfCase) {
  const SecretBytes text = ToBech32m("nomen", test::SeededRandom("changes").Take(20));
  for (size_t i = 0; i < text.size(); ++i) {
    EXPECT_FALSE(FromBech32m("nomen", text.Expose().first(i))) << i;
    for (int byte = 0; byte < 256; ++byte) {
      SecretBytes changed = text;
      changed.ExposeForWriting()[i] = static_cast<uint8_t>(byte);
      ASSERT_EQ(FromBech32m("nomen", changed.Expose()).has_value(),
                std::tolower(byte) == text.Expose()[i])
          << i << " " << byte;
    }
  }
}

}  // namespace
}  // namespace nomen
