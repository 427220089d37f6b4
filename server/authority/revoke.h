// Revoking devices and identities (docs/policy.md). Each call is one transaction, which also signs
// the revocation list. Once it returns, it holds on every daemon of the store.

#ifndef NOMEN_SERVER_AUTHORITY_REVOKE_H_
#define NOMEN_SERVER_AUTHORITY_REVOKE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/trust/endorsement.h"
#include "server/authority/audit.h"

namespace nomen::authority {

class Context;

// Keys that have left keep working: until `last.end()`, or under `forever` until a rotation.
struct Delivered {
  std::string name;
  Period last;  // The latest period for which anyone fetched the name's key.
};

struct Revoked {
  std::string identity = {};  // Empty for a device that is not known.
  bool known = true;          // False if the authority had no record of it: perhaps a typing error.
  bool already = false;       // It was revoked before, and nothing changed.
  // What stopped with it.
  uint32_t devices = 0;
  uint32_t invites = 0;
  uint32_t grants = 0;
  // For the identity, then for each name granted to it. A name that nobody fetched is left out.
  std::vector<Delivered> delivered = {};
  // Other devices that the same certificate key enrolled, or a few dozen of them. They work until
  // their enrolments end.
  std::vector<trust::DeviceId> siblings = {};
};

// One for each, in order. A name that is not known is revoked too, so that no certificate or token
// enrols it.
Result<std::vector<Revoked>> RevokeIdentities(Context& context, const Actor& by,
                                              std::span<const Identity> identities);

// Likewise. A device that is not known is kInvalidInput, unless `force`: one that was purged, or
// lost in a restore, can still be listed so that its signatures are refused.
Result<std::vector<Revoked>> RevokeDevices(Context& context, const Actor& by,
                                           std::span<const trust::DeviceId> devices, bool force);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_REVOKE_H_
