// The payload of a signed message: an attribution, the plaintext and a signature, all inside the
// encryption (docs/formats/signatures.md).

#ifndef NOMEN_CORE_ENVELOPE_SIGNED_PAYLOAD_H_
#define NOMEN_CORE_ENVELOPE_SIGNED_PAYLOAD_H_

#include <optional>

#include "core/base/secret.h"
#include "core/envelope/signature.h"

namespace nomen::envelope {

// `header` is the digest of the message's header.
Status SealSignedPayload(const SecretKey& key, const Digest512& header, const Signer& signer,
                         Time now, Random& random, Source& plaintext, Sink& sealed);

// One of the two.
struct Authorship {
  std::optional<Origin> origin = {};
  std::optional<Error> disregarded = {};
};

// It writes the plaintext before it has checked the signature, which comes last. Fails as
// OpenPayload does, and with kDamaged for a signature that does not match.
//
// A signer that AcceptSigner refuses is an error if `expected` names one, and is otherwise
// disregarded: old messages from someone who has left must still open.
Result<Authorship> OpenSignedPayload(const SecretKey& key, const Digest512& header,
                                     const Bundle& bundle, const Expected& expected, Source& sealed,
                                     Sink& plaintext);

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_SIGNED_PAYLOAD_H_
