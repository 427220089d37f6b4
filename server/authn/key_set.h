// An issuer's public keys (RFC 7517), and the check of a token's signature by libjose.

#ifndef NOMEN_SERVER_AUTHN_KEY_SET_H_
#define NOMEN_SERVER_AUTHN_KEY_SET_H_

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "authn/jwt.h"

namespace nomen::authn {

struct Algorithm {
  std::string_view name;
  std::string_view curve;  // Empty for RSA.
};

// All are asymmetric. Nothing else ever reaches libjose, which knows HMAC too.
inline constexpr auto kAlgorithms = std::to_array<Algorithm>({
    {"RS256", ""},
    {"RS384", ""},
    {"RS512", ""},
    {"PS256", ""},
    {"PS384", ""},
    {"PS512", ""},
    {"ES256", "P-256"},
    {"ES384", "P-384"},
    {"ES512", "P-521"},
});

// Immutable.
class KeySet {
 public:
  static constexpr size_t kMaxKeys = 256;

  // Leaves out the keys that are not for signatures by those algorithms, so it may be empty. Fails
  // with kUnavailable for a document that is no key set.
  static Result<KeySet> Parse(const Json& document);

  enum class Verdict { kSigned, kForged, kUnknownKey };
  // `algorithm` is the one that the token's header names.
  Verdict Judge(const Jwt& token, const Algorithm& algorithm) const;

  size_t size() const { return keys_.size(); }

 private:
  // Only these fields reach libjose, which gives others of a key's fields a meaning of its own.
  struct Key {
    std::optional<std::string> id;
    std::string algorithm;  // Empty means any that fits.
    std::string curve;
    std::string first;   // n or x.
    std::string second;  // e or y.
  };

  static std::optional<Key> ReadKey(const Json& jwk);
  static bool Signed(const Key& key, const Jwt& token);

  std::vector<Key> keys_;
};

}  // namespace nomen::authn

#endif  // NOMEN_SERVER_AUTHN_KEY_SET_H_
