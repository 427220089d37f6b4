#include "core/symmetric/random.h"

#include <openssl/rand.h>

#include "core/base/check.h"
#include "core/base/ct.h"

namespace nomen {
namespace {

class OpenSslRandom final : public Random {
 public:
  Status Fill(MutableBytes out) override {
    constexpr unsigned kStrengthInBits = 256;
    if (RAND_priv_bytes_ex(nullptr, out.data(), out.size(), kStrengthInBits) == 1) return {};
    return Error(Code::kFailed, "the system's random number generator failed");
  }
};

}  // namespace

Result<SecretKey> Random::NewKey() {
  SecretKey key;
  NOMEN_TRY(Fill(key.ExposeForWriting()));
  ct::MarkSecret(key.Expose());
  return key;
}

Random& SystemRandom() {
  static OpenSslRandom random;
  return random;
}

}  // namespace nomen
