// One version of the bundle, with the expanded secrets of the generations that it names as
// serving. The store holds the truth; an edition is a cache, checked by its serial.

#ifndef NOMEN_SERVER_AUTHORITY_EDITION_H_
#define NOMEN_SERVER_AUTHORITY_EDITION_H_

#include <cstdint>
#include <map>
#include <memory>

#include "core/falcon/falcon.h"
#include "core/ibe/master_key.h"
#include "nomen/bundle.h"
#include "server/authority/vault.h"
#include "server/store/store.h"

namespace nomen::authority {

struct GenerationKeys {
  ibe::MasterKey master;
  falcon::PrivateKey endorsement;
};

struct Edition {
  Bundle bundle;
  std::map<uint32_t, GenerationKeys> serving;

  const GenerationKeys& current() const { return serving.rbegin()->second; }
};

using SharedEdition = std::shared_ptr<const Edition>;

// The stored edition, or `known` if that is no older. `known` may be null. Verifies the bundle, and
// the canaries of each master key that `known` lacks. Fails with kFailed if they are not right.
Result<SharedEdition> LoadEdition(store::Reader& reader, const Vault& vault,
                                  const SharedEdition& known);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_EDITION_H_
