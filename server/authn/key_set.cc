#include "server/authn/key_set.h"

#include <openssl/err.h>

#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <memory>
#include <utility>

#include "authn/jose.h"
#include "core/symmetric/openssl.h"

namespace nomen::authn {
namespace {

// A token with no key id is tried against each key, and a stranger may send one.
constexpr size_t kMaxTries = 8;

using OwnedJson = std::unique_ptr<json_t, openssl::Deleter<json_decref>>;

bool IsForSignatures(const Json& jwk) {
  if (jwk["use"].present() && jwk["use"].text() != "sig") return false;
  if (!jwk["key_ops"].present()) return true;
  return std::ranges::any_of(jwk["key_ops"].items().value_or(std::vector<Json>()),
                             [](const Json& operation) { return operation.text() == "verify"; });
}

// libjose would write its complaints to standard error.
void Ignore(void*, const char*, int, uint64_t, const char*, va_list) {}

}  // namespace

std::optional<KeySet::Key> KeySet::ReadKey(const Json& jwk) {
  const auto field = [&](const char* name) { return std::string(jwk[name].text().value_or("")); };
  Key key;
  if (jwk["kid"].present()) key.id = field("kid");
  key.algorithm = field("alg");
  if (field("kty") == "RSA") {
    key.first = field("n");
    key.second = field("e");
  } else if (field("kty") == "EC" && !field("crv").empty()) {
    key.curve = field("crv");
    key.first = field("x");
    key.second = field("y");
  }
  // With a private part, it is a key that anyone can sign with.
  if (key.first.empty() || key.second.empty() || jwk["d"].present() || !IsForSignatures(jwk)) {
    return std::nullopt;
  }
  return key;
}

Result<KeySet> KeySet::Parse(const Json& document) {
  const std::optional<std::vector<Json>> items = document["keys"].items();
  if (!items || items->size() > kMaxKeys) {
    return Error(Code::kUnavailable,
                 "the key set is not a list of at most " + std::to_string(kMaxKeys) + " keys");
  }
  KeySet set;
  for (const Json& item : *items) {
    if (std::optional<Key> key = ReadKey(item)) set.keys_.push_back(*std::move(key));
  }
  return set;
}

bool KeySet::Signed(const Key& key, const Jwt& token) {
  const OwnedJson jwk(
      key.curve.empty()
          ? json_pack("{ss,ss,ss}", "kty", "RSA", "n", key.first.c_str(), "e", key.second.c_str())
          : json_pack("{ss,ss,ss,ss}", "kty", "EC", "crv", key.curve.c_str(), "x",
                      key.first.c_str(), "y", key.second.c_str()));
  const OwnedJson jws(json_pack("{ss%,ss%,ss%}",  //
                                "protected", token.encoded_header.data(),
                                token.encoded_header.size(),  //
                                "payload", token.encoded_claims.data(),
                                token.encoded_claims.size(),  //
                                "signature", token.encoded_signature.data(),
                                token.encoded_signature.size()));
  const std::unique_ptr<jose_cfg_t, openssl::Deleter<jose_cfg_decref>> quiet(jose_cfg());
  if (!jwk || !jws || !quiet || token.encoded_signature.empty()) return false;
  jose_cfg_set_err_func(quiet.get(), Ignore, nullptr);
  const bool verified = jose_jws_ver(quiet.get(), jws.get(), jws.get(), jwk.get(), true);
  ERR_clear_error();
  return verified;
}

KeySet::Verdict KeySet::Judge(const Jwt& token, const Algorithm& algorithm) const {
  const std::optional<std::string_view> id = token.header["kid"].text();
  bool known = false;
  size_t tries = 0;
  for (const Key& key : keys_) {
    if (id && key.id && *id != *key.id) continue;
    known = known || (id && key.id);
    const bool fits =
        key.curve == algorithm.curve && (key.algorithm.empty() || key.algorithm == algorithm.name);
    if (fits && ++tries <= kMaxTries && Signed(key, token)) return Verdict::kSigned;
  }
  return known ? Verdict::kForged : Verdict::kUnknownKey;
}

}  // namespace nomen::authn
