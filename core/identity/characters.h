// The rules on single characters that identities and domains share (docs/formats/identities.md).
// Every failure is kInvalidInput.

#ifndef NOMEN_CORE_IDENTITY_CHARACTERS_H_
#define NOMEN_CORE_IDENTITY_CHARACTERS_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "nomen/result.h"

namespace nomen::names {

// Bounds the work on a name, with ample room for a display name and for decomposed text.
inline constexpr size_t kMaxTypedSize = 4096;

// Unlike those of <cctype>, these ignore the locale.
constexpr bool IsDigit(char32_t c) { return c >= '0' && c <= '9'; }
constexpr bool IsLower(char32_t c) { return c >= 'a' && c <= 'z'; }
constexpr bool IsAscii(char32_t c) { return c < 0x80; }
constexpr char32_t AsciiLower(char32_t c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; }

// For error messages: "U+00E9", or "U+003F (?)" if it is visible ASCII.
std::string Describe(char32_t c);

// Decodes UTF-8, and drops the white space and byte-order marks at both ends.
Result<std::u32string> DecodeAndTrim(std::string_view typed);

// Refuses the characters that no name may hold. It leaves joiners to Fold.
Status CheckCharacters(std::u32string_view text);

// NFC, the simple lower-case mapping and NFC again, with every check on characters.
Result<std::u32string> Fold(std::u32string_view text);

}  // namespace nomen::names

#endif  // NOMEN_CORE_IDENTITY_CHARACTERS_H_
