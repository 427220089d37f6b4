// The one string that a person needs to enrol a device (docs/formats/trust.md).

#ifndef NOMEN_CORE_TRUST_INVITE_H_
#define NOMEN_CORE_TRUST_INVITE_H_

#include <cstddef>
#include <cstdint>

#include "core/base/secret.h"
#include "core/symmetric/random.h"
#include "core/trust/address.h"
#include "nomen/bundle.h"

namespace nomen::trust {

struct Invite {
  // Far more than the longest invite needs, however it was saved.
  static constexpr size_t kMaxSavedSize = 16384;

  // Draws the number and the secret.
  static Result<Invite> Generate(const Address& address, const Fingerprint& fingerprint,
                                 Random& random);

  // Takes the text form as people save and mail it. Fails with kInvalidInput, and never repeats
  // any of `saved`.
  static Result<Invite> Parse(ByteView saved);

  // ASCII on one line, with no line ending. Whoever reads it can enrol.
  SecretBytes Text() const;

  Address address;
  Fingerprint fingerprint;
  uint64_t number;  // Names the invite to the authority, and is not a secret.
  SecretKey secret;
};

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_INVITE_H_
