// Making and cancelling invites, and an identity's allowance (docs/policy.md). Each call is one
// transaction: all of it happens, or none.

#ifndef NOMEN_SERVER_AUTHORITY_INVITE_H_
#define NOMEN_SERVER_AUTHORITY_INVITE_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trust/invite.h"
#include "server/authority/audit.h"
#include "server/authority/policy.h"

namespace nomen::authority {

class Context;

// The most names or devices in one administrative act.
inline constexpr size_t kMaxListSize = 1'000'000;

struct InviteTerms {
  static constexpr std::chrono::days kMaxLifetime{3650};
  static constexpr uint32_t kMaxPrefetch = 3650;

  std::chrono::seconds lifetime = std::chrono::hours(72);
  // Replaces the identity's allowance, for all of its devices.
  std::optional<uint32_t> prefetch = {};
  // A revoked name goes back to whoever had it, so no floor is set.
  bool same_holder = false;
};

struct Invitation {
  trust::Invite invite;
  Time expires;
  bool reinstated = false;          // The name was revoked until this invite.
  std::optional<Floor> floor = {};  // Of the name, whenever it was set.
};

// One for each identity, in order. Fails with kInvalidInput for terms past their limits, an address
// outside the domains, or an identity that comes twice.
Result<std::vector<Invitation>> Invite(Context& context, const Actor& by,
                                       std::span<const Identity> identities,
                                       const InviteTerms& terms);

// Cancels those that could still enrol a device, and gives their number for each identity.
Result<std::vector<uint32_t>> CancelInvites(Context& context, const Actor& by,
                                            std::span<const Identity> identities);

// A name need not have been invited. Fails with kRefused for one that is revoked.
Status SetPrefetch(Context& context, const Actor& by, std::span<const Identity> identities,
                   uint32_t periods);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_INVITE_H_
