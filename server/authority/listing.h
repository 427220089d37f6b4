// What the authority holds, as the policy sees it. Rows are read a page at a time and `visit` runs
// between transactions, so it may be slow; an error from it ends the listing.

#ifndef NOMEN_SERVER_AUTHORITY_LISTING_H_
#define NOMEN_SERVER_AUTHORITY_LISTING_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/trust/endorsement.h"
#include "server/authority/invite.h"

namespace nomen::authority {

class Context;

enum class State : uint8_t {
  kActive,
  kRevoked,
  kExpired,
  kUsed,       // Of an invite.
  kCancelled,  // Of an invite.
  kSuspended,  // Of a grant, after a restore.
  kAltered,    // Its MAC is wrong, and its other fields may be anything.
};

// "active", "revoked" and so on.
std::string_view StateName(State state);

struct IdentityEntry {
  std::string identity;
  State state;
  uint32_t holder;  // 1 for the name's first.
  uint32_t prefetch;
  std::optional<Floor> floor;
  std::optional<Time> revoked;
  std::string issuer;  // With `subject`, the OIDC account that it is tied to, if any.
  std::string subject;
};

struct DeviceEntry {
  trust::DeviceId id;
  std::string identity;
  State state;
  std::string_view proof;  // "invite", "certificate" or "oidc".
  Time enrolled;
  std::optional<Time> expires;
  std::optional<Time> revoked;
};

struct InviteEntry {
  uint64_t number;
  std::string identity;
  State state;
  Time created;
  Time expires;
};

struct GrantEntry {
  std::string name;
  std::string grantee;
  State state;
  Time created;
  bool history;
};

template <typename Entry>
using Visitor = std::function<Status(const Entry&)>;

// `only` narrows each to one identity; for grants, to those to it and of it.
Status ListIdentities(Context& context, const std::optional<Identity>& only,
                      const Visitor<IdentityEntry>& visit);
Status ListDevices(Context& context, const std::optional<Identity>& only,
                   const Visitor<DeviceEntry>& visit);
Status ListInvites(Context& context, const std::optional<Identity>& only,
                   const Visitor<InviteEntry>& visit);
Status ListGrants(Context& context, const std::optional<Identity>& only,
                  const Visitor<GrantEntry>& visit);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_LISTING_H_
