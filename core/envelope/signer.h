// What is inside a Signer, and how a keyring makes one.

#ifndef NOMEN_CORE_ENVELOPE_SIGNER_H_
#define NOMEN_CORE_ENVELOPE_SIGNER_H_

#include "core/falcon/falcon.h"
#include "core/trust/endorsement.h"
#include "nomen/sign.h"

namespace nomen::envelope {

struct SigningKey {
  Fingerprint authority;
  trust::Endorsement endorsement;
  falcon::PrivateKey key;
};

// Fails with kDamaged unless the bundle accepts the endorsement, and that is of this key.
Result<Signer> MakeSigner(const Bundle& bundle, ByteView endorsement, falcon::PrivateKey key);

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_SIGNER_H_
