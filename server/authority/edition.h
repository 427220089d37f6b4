// One version of the bundle and the revocation list, with the expanded secrets of the serving
// generations. The store holds the truth; an edition is a cache, checked by its serials.

#ifndef NOMEN_SERVER_AUTHORITY_EDITION_H_
#define NOMEN_SERVER_AUTHORITY_EDITION_H_

#include <cstdint>
#include <map>
#include <memory>

#include "core/falcon/falcon.h"
#include "core/ibe/master_key.h"
#include "nomen/bundle.h"
#include "nomen/revocations.h"
#include "server/authority/vault.h"
#include "server/store/store.h"

namespace nomen::authority {

struct GenerationKeys {
  ibe::MasterKey master;
  falcon::PrivateKey endorsement;
};

struct Edition {
  Bundle bundle;
  RevocationList revocations;
  std::map<uint32_t, GenerationKeys> serving;

  const GenerationKeys& current() const { return serving.rbegin()->second; }
};

using SharedEdition = std::shared_ptr<const Edition>;

// Whether `a` is a later version than `b`.
bool IsLater(const Edition& a, const Edition& b);

// The stored edition, or `known` if that is no older. `known` may be null. Verifies both documents,
// and the canaries of each master key that `known` lacks. Fails with kFailed if they are not right.
Result<SharedEdition> LoadEdition(store::Reader& reader, const Vault& vault,
                                  const SharedEdition& known);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_EDITION_H_
