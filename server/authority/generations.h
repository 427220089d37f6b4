// Rotation and retirement (docs/policy.md).

#ifndef NOMEN_SERVER_AUTHORITY_GENERATIONS_H_
#define NOMEN_SERVER_AUTHORITY_GENERATIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/trust/endorsement.h"
#include "server/authority/audit.h"

namespace nomen::authority {

class Context;

// A device that may hold keys of the old generation for periods to come. It must fetch again before
// it can open what is sent under the new one.
struct Prefetcher {
  std::string identity;
  trust::DeviceId device;
  Period last;
};

struct Rotation {
  uint32_t generation;    // The new one.
  Time old_in_use_until;  // Senders who do not refresh get no warning before this.
  std::vector<Prefetcher> prefetchers;
};

// Takes seconds, most of them outside any transaction.
Result<Rotation> Rotate(Context& context, const Actor& by);

struct RetireTerms {
  bool force = false;        // Even though a bundle that names it as current is still fresh.
  bool compromised = false;  // Voids its endorsements too.
};

// Erases the generation's secrets. It may be repeated, to finish an erasure or to add
// `compromised`. Fails with kInvalidInput for the current generation, an unknown one, or for want
// of `force`.
Status Retire(Context& context, const Actor& by, uint32_t generation, const RetireTerms& terms);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_GENERATIONS_H_
