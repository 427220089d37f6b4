// Hexadecimal for public values; it is not constant time.

#ifndef NOMEN_CORE_BASE_HEX_H_
#define NOMEN_CORE_BASE_HEX_H_

#include <optional>
#include <string>
#include <string_view>

#include "nomen/bytes.h"

namespace nomen {

// In lower case.
std::string ToHex(ByteView bytes);

// Takes either case, and nothing but pairs of digits.
std::optional<Bytes> FromHex(std::string_view text);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_HEX_H_
