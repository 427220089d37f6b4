// An issuer's signing key, for tests that must choose the time.

#ifndef NOMEN_TESTS_AUTHN_JOSE_KEY_H_
#define NOMEN_TESTS_AUTHN_JOSE_KEY_H_

#include <memory>
#include <stdexcept>
#include <string>

#include "authn/jose.h"

extern "C" {
#include <jose/jwk.h>
}

namespace nomen::test {

class JoseKey {
 public:
  JoseKey(const std::string& algorithm, const std::string& id)
      : id_(id), jwk_(Own(json_pack("{ss}", "alg", algorithm.c_str()))) {
    Check(jose_jwk_gen(nullptr, jwk_.get()));
    json_object_del(jwk_.get(), "alg");
    json_object_del(jwk_.get(), "key_ops");
    json_object_set_new(jwk_.get(), "kid", json_string(id.c_str()));
  }

  std::string Private() const { return Dump(jwk_.get()); }
  std::string Public() const {
    const Owned copy = Own(json_deep_copy(jwk_.get()));
    Check(jose_jwk_pub(nullptr, copy.get()));
    return Dump(copy.get());
  }

  std::string Sign(const std::string& algorithm, const std::string& claims) const {
    const Owned jws = Own(json_pack("{so}", "payload", jose_b64_enc(claims.data(), claims.size())));
    const Owned header =
        Own(json_pack("{s{ss,ss}}", "protected", "alg", algorithm.c_str(), "kid", id_.c_str()));
    Check(jose_jws_sig(nullptr, jws.get(), header.get(), jwk_.get()));
    const auto part = [&](const char* name) -> std::string {
      return json_string_value(json_object_get(jws.get(), name));
    };
    return part("protected") + "." + part("payload") + "." + part("signature");
  }

 private:
  using Owned = std::shared_ptr<json_t>;

  static Owned Own(json_t* value) { return {value, json_decref}; }
  static void Check(bool done) {
    if (!done) throw std::runtime_error("libjose failed");
  }
  static std::string Dump(const json_t* value) {
    std::string text(json_dumpb(value, nullptr, 0, JSON_COMPACT), '\0');
    json_dumpb(value, text.data(), text.size(), JSON_COMPACT);
    return text;
  }

  std::string id_;
  Owned jwk_;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_AUTHN_JOSE_KEY_H_
