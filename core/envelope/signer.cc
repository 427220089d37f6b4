#include "core/envelope/signer.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/check.h"

namespace nomen {

const Fingerprint& Signer::authority() const { return key_->authority; }
const Identity& Signer::identity() const { return key_->endorsement.identity(); }
const Period& Signer::endorsed() const { return key_->endorsement.period(); }

Result<Signer> envelope::MakeSigner(const Bundle& bundle, ByteView endorsement,
                                    falcon::PrivateKey key) {
  NOMEN_ASSIGN(trust::Endorsement verified, trust::Endorsement::Verify(bundle, endorsement));
  if (!std::ranges::equal(verified.device_key().bytes(), key.public_key().bytes())) {
    return Error(Code::kDamaged, "the endorsement is of another device's key");
  }
  return Signer(std::make_shared<const SigningKey>(
      SigningKey{bundle.fingerprint(), std::move(verified), std::move(key)}));
}

}  // namespace nomen
