#include "authn/jwt.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "authn/jose.h"

namespace nomen::authn {
namespace {

std::optional<Json> DecodeObject(std::string_view part) {
  const size_t size = jose_b64_dec_buf(part.data(), part.size(), nullptr, 0);
  if (size == 0 || size == SIZE_MAX) return std::nullopt;
  Bytes text(size);
  if (jose_b64_dec_buf(part.data(), part.size(), text.data(), size) != size) return std::nullopt;
  return Json::ParseObject(text);
}

Error NotAToken(const char* why) {
  return {Code::kInvalidInput, std::string("this is not an ID token: ") + why,
          "give the `id_token` that the issuer returns, not its access token"};
}

}  // namespace

Result<Jwt> Jwt::Parse(std::string_view token) {
  if (std::ranges::count(token, '.') != 2) return NotAToken("one has three parts, joined by dots");
  if (token.find_first_not_of(JOSE_B64_MAP ".") != std::string_view::npos) {
    return NotAToken("it holds a character that base64url does not");
  }
  const size_t first = token.find('.');
  const size_t second = token.rfind('.');
  const std::string_view encoded_header = token.substr(0, first);
  const std::string_view encoded_claims = token.substr(first + 1, second - first - 1);
  std::optional<Json> header = DecodeObject(encoded_header);
  std::optional<Json> claims = DecodeObject(encoded_claims);
  if (!header || !claims)
    return NotAToken("its header or claims are not a well-formed JSON object");
  return Jwt{*std::move(header), *std::move(claims), token.substr(0, second),
             encoded_header,     encoded_claims,     token.substr(second + 1)};
}

}  // namespace nomen::authn
