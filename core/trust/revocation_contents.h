// The fields inside a revocation list, how the authority signs them, and what they mean for a
// signer or a recipient (docs/formats/trust.md).

#ifndef NOMEN_CORE_TRUST_REVOCATION_CONTENTS_H_
#define NOMEN_CORE_TRUST_REVOCATION_CONTENTS_H_

#include <cstdint>
#include <vector>

#include "core/falcon/falcon.h"
#include "core/symmetric/hash.h"
#include "core/symmetric/random.h"
#include "core/trust/endorsement.h"
#include "core/trust/extensions.h"
#include "nomen/identity.h"
#include "nomen/revocations.h"

namespace nomen::trust {

// A name that has been revoked at least once.
struct RevokedName {
  Digest hash = {};               // From RevokedNameHash.
  Time revoked = {};              // The latest time that it was.
  bool in_force = true;           // Until it is invited again.
  uint32_t floor_generation = 0;  // Its holder gets no key of an earlier generation,
  Time floor_time = {};           // nor one for a period that starts earlier.

  bool operator==(const RevokedName&) const = default;
};

// In a RevocationList each vector ascends, with nothing twice.
struct RevocationContents {
  uint64_t serial = 0;
  Time refresh_by{};
  std::vector<RevokedName> names{};
  std::vector<Digest> devices{};
  // Certificate keys and OIDC accounts that may not enrol. Only the authority reads these.
  std::vector<Digest> proofs{};
  std::vector<Extension> extensions{};

  // Moves `serial` and `refresh_by` on from the previous list's, for signing at `now`.
  void Stamp(Time now);
};

Digest RevokedNameHash(const Fingerprint& fingerprint, const Identity& identity);

// Takes the vectors in any order, so a caller may append to those of the previous list. Of two
// names with one hash, the later stays. Fails with kInvalidInput if the list is over its limit.
Result<RevocationList> SignRevocations(RevocationContents contents, const falcon::PrivateKey& root,
                                       Random& random);

// Null if the name has never been revoked.
const RevokedName* FindName(const RevocationList& list, const Identity& identity);
bool ListsDevice(const RevocationList& list, const Digest& device);
bool ListsProof(const RevocationList& list, const Digest& proof);

// Fails with kDamaged, and says why, if the list voids the endorsement. Both must be of one
// authority.
Status CheckNotRevoked(const RevocationList& list, const Endorsement& endorsement);

enum class Reach {
  kOpen,
  kRevoked,     // Nobody can fetch the name's keys now.
  kBelowFloor,  // The name's holder cannot fetch this key, and an earlier holder may have it.
};

// What a sender should know before it encrypts to this key.
Reach ReachOf(const RevocationList& list, const Identity& identity, uint32_t generation,
              const Period& period);

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_REVOCATION_CONTENTS_H_
