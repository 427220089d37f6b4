// Unicode 14.0, whatever the installed libraries know.
//
// The standard promises that the normal form and the combining class of an assigned character
// never change, so those come from libunistring. It makes no such promise for categories, joining
// types or directions, and a capital may gain a lower case, as Cherokee's did in 8.0. All of these
// come from generated tables.

#ifndef NOMEN_CORE_IDENTITY_UNICODE_H_
#define NOMEN_CORE_IDENTITY_UNICODE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "nomen/result.h"

namespace nomen::unicode {

// Whether a name may hold a character, or why not. The first that fits applies.
enum class Kind : uint8_t {
  kAllowed,
  kUnassigned,
  kWhiteSpace,
  kControl,
  kJoiner,     // U+200C and U+200D, which depend on their neighbours.
  kInvisible,  // Format or default-ignorable.
  kPrivateUse,
  kSeparator,  // , ; " < >
  kBecomesAscii,
  kCompatibility,
};

enum class Joining : uint8_t { kNone, kLeft, kRight, kDual, kTransparent };

// Whether an international domain label may hold a character (RFC 5892), and its part in the rules
// on direction (RFC 5893).
enum class InLabel : uint8_t {
  kRefused,
  kLeftToRight,
  kLeftToRightMark,
  kRightToLeft,
  kEuropeanNumber,
  kArabicNumber,
  kNonspacingMark,
  kNeutral,
};

// Each takes any code point up to U+10FFFF.
Kind KindOf(char32_t c);
Joining JoiningOf(char32_t c);
InLabel InLabelOf(char32_t c);
char32_t SimpleLowerCase(char32_t c);

// These are stable only for characters that are not Kind::kUnassigned.
bool IsVirama(char32_t c);
std::u32string Nfc(std::u32string_view text);

// Fails with kInvalidInput, and says which byte.
Result<std::u32string> FromUtf8(std::string_view text);
std::string ToUtf8(std::u32string_view text);

}  // namespace nomen::unicode

#endif  // NOMEN_CORE_IDENTITY_UNICODE_H_
