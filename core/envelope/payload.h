// The payload of a message: AES-256-GCM in numbered chunks (docs/formats/message.md).
//
// Both directions move several chunks in one read or write where the source has them, pass each
// chunk on as soon as the format allows, and use the same half a megabyte for any length.

#ifndef NOMEN_CORE_ENVELOPE_PAYLOAD_H_
#define NOMEN_CORE_ENVELOPE_PAYLOAD_H_

#include <cstddef>

#include "core/base/secret.h"
#include "core/symmetric/aead.h"
#include "nomen/result.h"
#include "nomen/stream.h"

namespace nomen::envelope {

inline constexpr size_t kChunkSize = 65536;
inline constexpr size_t kSealedChunkSize = kChunkSize + Aead::kTagSize;

// A key seals one payload only.
Status SealPayload(const SecretKey& key, Source& plaintext, Sink& sealed);

// Fails with kDamaged, after writing exactly the chunks that came before the damage.
Status OpenPayload(const SecretKey& key, Source& sealed, Sink& plaintext);

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_PAYLOAD_H_
