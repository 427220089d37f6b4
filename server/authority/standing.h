// What a device may have, and what it is told of that in a reply (docs/formats/protocol.md).

#ifndef NOMEN_SERVER_AUTHORITY_STANDING_H_
#define NOMEN_SERVER_AUTHORITY_STANDING_H_

#include "core/trust/exchange.h"
#include "server/authority/context.h"

namespace nomen::authority {

// A grant that is in force and not suspended.
struct Access {
  store::HolderRow owner;
  Entitlement entitlement;
};

// What the row gives to `grantee` at `moment`, if anything. Fails as Context::Tampered does.
store::Found<Access> AccessBy(Context& context, store::Reader& reader, const Moment& moment,
                              const store::GrantRow& grant, const store::HolderRow& grantee);

struct StandingParts {
  const falcon::PublicKey* endorse = nullptr;  // The device's key, for an endorsement.
  bool grants = false;
};

// The account must have passed CheckAccount at `moment`. Call it outside any transaction.
Result<trust::Standing> StandingOf(Context& context, const Account& account, const Moment& moment,
                                   const StandingParts& parts);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_STANDING_H_
