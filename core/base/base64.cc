#include "core/base/base64.h"

#include <openssl/evp.h>

#include <climits>
#include <cstdint>

#include "core/base/check.h"

namespace nomen {

std::string ToBase64(ByteView bytes) {
  NOMEN_CHECK(bytes.size() <= INT_MAX / 2);
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');  // OpenSSL adds a terminator.
  EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()), bytes.data(),
                  static_cast<int>(bytes.size()));
  text.pop_back();
  return text;
}

// OpenSSL lets misplaced padding and stray low bits pass. Encoding the result again catches both.
std::optional<Bytes> FromBase64(std::string_view text) {
  if (text.empty()) return Bytes();
  if (text.size() % 4 != 0 || text.size() > INT_MAX / 2) return std::nullopt;
  Bytes bytes(text.size() / 4 * 3);
  if (EVP_DecodeBlock(bytes.data(), AsBytes(text).data(), static_cast<int>(text.size())) < 0) {
    return std::nullopt;
  }
  if (text.ends_with('=')) bytes.pop_back();
  if (text.ends_with("==")) bytes.pop_back();
  if (ToBase64(bytes) != text) return std::nullopt;
  return bytes;
}

}  // namespace nomen
