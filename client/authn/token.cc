// ID tokens as people and programs save them.

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "authn/jwt.h"
#include "authn/name.h"
#include "client/authn/proofs.h"
#include "core/base/check.h"
#include "core/base/text.h"

namespace nomen::authn {
namespace {

void DropPrefix(std::string_view prefix, std::string_view& text) {
  if (EqualApartFromCase(text.substr(0, prefix.size()), prefix)) text.remove_prefix(prefix.size());
}

void DropQuotes(std::string_view& text) {
  if (text.size() >= 2 && text.front() == text.back() &&
      (text.front() == '"' || text.front() == '\'')) {
    text = text.substr(1, text.size() - 2);
  }
}

Result<Token> TokenOf(std::string_view text) {
  NOMEN_ASSIGN(const Jwt jwt, Jwt::Parse(text));
  const std::optional<std::string_view> issuer = jwt.claims["iss"].text();
  const std::optional<std::string_view> subject = jwt.claims["sub"].text();
  if (!issuer || !subject) {
    return Error(Code::kInvalidInput, "this is not an ID token: it names no issuer or no subject");
  }
  return Token{SecretBytes(AsBytes(text)), std::string(*issuer), std::string(*subject)};
}

}  // namespace

Result<Token> ReadSavedToken(ByteView saved) {
  NOMEN_ASSIGN(const Text decoded, Text::Decode(saved));
  WipedVector<uint8_t> packed;
  AppendWithoutSpace(decoded.Expose(), packed);
  std::string_view text = AsText(packed);
  if (text.empty()) return Error(Code::kInvalidInput, "there is no token: the input is empty");

  if (text.starts_with('{')) {
    const std::optional<Json> object = Json::ParseObject(packed);
    if (const auto token = object ? (*object)["id_token"].text() : std::nullopt) {
      return TokenOf(*token);
    }
    return Error(Code::kInvalidInput, "the JSON is damaged, or has no `id_token`",
                 "ask the issuer for the scope openid");
  }
  DropQuotes(text);
  DropPrefix("Authorization:", text);
  DropPrefix("Bearer", text);
  DropQuotes(text);
  return TokenOf(text);
}

}  // namespace nomen::authn
