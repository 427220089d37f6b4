// Documents that say more than the ones that replaced them (docs/formats/keyring.md).

#ifndef NOMEN_CLIENT_KEYRING_EARLIER_H_
#define NOMEN_CLIENT_KEYRING_EARLIER_H_

#include <optional>

#include "client/keyring/store.h"
#include "nomen/bundle.h"
#include "nomen/revocations.h"

namespace nomen::keyring {

// Call these under the store's lock, before `later` is written. They set `held` aside if `later`
// lacks a generation or a revocation that it has. The first fails with kUnauthenticated for a
// bundle that could not have replaced one that was set aside before.
Status MakeWayFor(Store& store, const Bundle& later, const std::optional<Bundle>& held);
Status MakeWayFor(Store& store, const RevocationList& later,
                  const std::optional<RevocationList>& held);

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_EARLIER_H_
