// The keys of a message: how its file key reaches each recipient, and what follows from it.

#ifndef NOMEN_CORE_ENVELOPE_MESSAGE_H_
#define NOMEN_CORE_ENVELOPE_MESSAGE_H_

#include <optional>
#include <span>

#include "core/base/secret.h"
#include "core/envelope/header.h"
#include "core/ibe/kem.h"
#include "core/symmetric/random.h"
#include "nomen/identity.h"
#include "nomen/result.h"
#include "nomen/sign.h"
#include "nomen/stream.h"

namespace nomen::envelope {

struct MessageStyle {
  bool hidden = false;
  const Signer* signer = nullptr;  // Of the scope's authority.
  Time signed_at = {};
};

// `master` is the key of the scope's generation, and `recipients` are 1 to kMaxStanzas different
// names, whose stanzas come in that order. Draws the file key, the salt, 32 bytes for each
// recipient, and then what a signature needs.
Status WriteMessage(const Scope& scope, const ibe::MasterPublicKey& master,
                    std::span<const Identity> recipients, Random& random, Source& plaintext,
                    Sink& message, const MessageStyle& style = {});

// Whether the header names `identity`, or has a hidden stanza that could be its own.
bool MayBeFor(const Header& header, const Identity& identity);

// The key for OpenPayload, given `identity`'s key in the header's scope. It comes only from a
// header whose MAC is right. Nothing if no stanza is for that identity; kDamaged if one is and the
// header does not open.
Result<std::optional<SecretKey>> OpenHeader(const Header& header, const Identity& identity,
                                            const ibe::UserKey& key);

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_MESSAGE_H_
