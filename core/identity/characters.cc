#include "core/identity/characters.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/base/check.h"
#include "core/identity/unicode.h"

namespace nomen::names {
namespace {

using unicode::Joining;
using unicode::Kind;

constexpr char32_t kNonJoiner = 0x200C;
constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr const char* kRetype = "type the name again instead of pasting it";

Error Refuse(char32_t c, std::string_view reason, const char* hint) {
  std::string message = "a name cannot hold " + Describe(c) + ", ";
  return {Code::kInvalidInput, message.append(reason), hint};
}

Status CheckCharacter(char32_t c) {
  switch (unicode::KindOf(c)) {
    case Kind::kAllowed:
    case Kind::kJoiner:
      break;
    case Kind::kUnassigned:
      return Refuse(c, "which is not a character of Unicode 14.0", "choose a name without it");
    case Kind::kWhiteSpace:
      return Refuse(c, "which is white space",
                    "give one name at a time, as in bob@example.com or Bob <bob@example.com>");
    case Kind::kControl:
      return Refuse(c, "a control character", kRetype);
    case Kind::kInvisible:
      return Refuse(c, "a formatting or invisible character", kRetype);
    case Kind::kPrivateUse:
      return Refuse(c, "a private-use character", "choose a name without it");
    case Kind::kSeparator:
      return Refuse(c, "which separates or encloses names",
                    "give one name at a time, as in bob@example.com or Bob <bob@example.com>");
    case Kind::kBecomesAscii:
      return Refuse(c, "which would turn into an ASCII character",
                    "type the ASCII character, if that is what is meant");
    case Kind::kCompatibility:
      return Refuse(c, "a compatibility character", "type its ordinary form");
  }
  return {};
}

// The joining type of the first character in a range that is not transparent.
Joining Nearest(const auto& begin, const auto& end) {
  const auto found = std::find_if(
      begin, end, [](char32_t c) { return unicode::JoiningOf(c) != Joining::kTransparent; });
  return found == end ? Joining::kNone : unicode::JoiningOf(*found);
}

// RFC 5892, A.1 and A.2: a joiner is allowed only where it changes how the text is drawn.
bool JoinerFits(std::u32string_view before, char32_t joiner, std::u32string_view after) {
  if (!before.empty() && unicode::IsVirama(before.back())) return true;
  if (joiner != kNonJoiner) return false;
  const Joining first = Nearest(before.rbegin(), before.rend());
  const Joining second = Nearest(after.begin(), after.end());
  return (first == Joining::kLeft || first == Joining::kDual) &&
         (second == Joining::kRight || second == Joining::kDual);
}

Status CheckJoiners(std::u32string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (unicode::KindOf(text[i]) == Kind::kJoiner &&
        !JoinerFits(text.substr(0, i), text[i], text.substr(i + 1))) {
      return Refuse(text[i], "a joiner, where it has no effect on the letters", kRetype);
    }
  }
  return {};
}

}  // namespace

std::string Describe(char32_t c) {
  std::array<char, 16> text{};
  if (c > ' ' && c <= '~') {
    std::snprintf(text.data(), text.size(), "U+%04X (%c)", unsigned{c}, static_cast<char>(c));
  } else {
    std::snprintf(text.data(), text.size(), "U+%04X", unsigned{c});
  }
  return text.data();
}

Result<std::u32string> DecodeAndTrim(std::string_view typed) {
  if (typed.size() > kMaxTypedSize) {
    return Error(Code::kInvalidInput, "a name has at most 255 bytes, and 4096 as it is typed",
                 "give one name at a time");
  }
  NOMEN_ASSIGN(std::u32string text, unicode::FromUtf8(typed));
  const auto is_blank = [](char32_t c) {
    return c == kByteOrderMark || unicode::KindOf(c) == Kind::kWhiteSpace;
  };
  while (!text.empty() && is_blank(text.back())) text.pop_back();
  text.erase(text.begin(), std::ranges::find_if_not(text, is_blank));
  return text;
}

Status CheckCharacters(std::u32string_view text) {
  for (const char32_t c : text) NOMEN_TRY(CheckCharacter(c));
  return {};
}

Result<std::u32string> Fold(std::u32string_view text) {
  // Before NFC, which would hide the Kelvin sign and must see nothing newer than Unicode 14.0;
  // and after it, because I and U+0307 compose to a capital whose lower case is a plain i.
  NOMEN_TRY(CheckCharacters(text));
  std::u32string folded = unicode::Nfc(text);
  NOMEN_TRY(CheckCharacters(folded));

  for (char32_t& c : folded) c = unicode::SimpleLowerCase(c);
  folded = unicode::Nfc(folded);  // Some letters compose with a mark in lower case only.
  NOMEN_TRY(CheckJoiners(folded));
  return folded;
}

}  // namespace nomen::names
