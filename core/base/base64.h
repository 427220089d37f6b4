// Padded base64 (RFC 4648) of public bytes. It is not constant time.

#ifndef NOMEN_CORE_BASE_BASE64_H_
#define NOMEN_CORE_BASE_BASE64_H_

#include <optional>
#include <string>
#include <string_view>

#include "nomen/bytes.h"

namespace nomen {

std::string ToBase64(ByteView bytes);

// Takes only what ToBase64 gives.
std::optional<Bytes> FromBase64(std::string_view text);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_BASE64_H_
