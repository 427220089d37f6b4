// Letting one identity fetch the keys of another name (docs/policy.md). Each call is one
// transaction: all of it happens, or none.

#ifndef NOMEN_SERVER_AUTHORITY_GRANT_H_
#define NOMEN_SERVER_AUTHORITY_GRANT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/authority/audit.h"

namespace nomen::authority {

class Context;

struct Granted {
  Period first_period;  // The earliest that the grantee may fetch.
  bool changed;         // False if it had just this grant already.
};

// One for each grantee, in order. Granting again keeps the grant's date, takes `history` as given,
// and ends a suspension. Fails with kRefused if either side is revoked, and with kInvalidInput for
// an address outside the domains, a grant to the name itself, or a grantee that comes twice.
Result<std::vector<Granted>> Grant(Context& context, const Actor& by, const Identity& name,
                                   std::span<const Identity> grantees, bool history);

struct Ungranted {
  std::vector<bool> existed;  // For each grantee.
  // The latest period for which anyone has fetched the name's key, if any. Such keys keep working.
  std::optional<Period> last_delivered;
};

Result<Ungranted> Ungrant(Context& context, const Actor& by, const Identity& name,
                          std::span<const Identity> grantees);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_GRANT_H_
