// A sender's rules: which recipients, generation and period a bundle allows.

#ifndef NOMEN_CORE_ENVELOPE_ENCRYPT_H_
#define NOMEN_CORE_ENVELOPE_ENCRYPT_H_

#include <chrono>
#include <span>
#include <string>

#include "core/symmetric/random.h"
#include "nomen/encrypt.h"

namespace nomen::envelope {

// How far behind the authority's a sender's clock may be when a generation is new.
inline constexpr std::chrono::minutes kClockSkew{5};

// nomen::Encrypt, at the given time and with the given randomness.
Status EncryptAt(Time now, Random& random, const Bundle& bundle,
                 std::span<const Identity> recipients, Source& plaintext, Sink& message,
                 const EncryptOptions& options = {});

// Names an authority to people: its first address and the start of its fingerprint.
std::string AuthorityName(const Bundle& bundle);

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_ENCRYPT_H_
