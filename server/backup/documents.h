// Joins versions of a signed document so that nothing revoked or retired in one is allowed again.
// The newest would do, were it not that a restore which accepted stale state starts a second line
// of versions. Each takes at least one, all of one authority.

#ifndef NOMEN_SERVER_BACKUP_DOCUMENTS_H_
#define NOMEN_SERVER_BACKUP_DOCUMENTS_H_

#include <vector>

#include "core/trust/bundle_contents.h"
#include "core/trust/revocation_contents.h"

namespace nomen::backup {

// Fails with kInvalidInput if two of them give one generation different keys.
Result<trust::BundleContents> JoinBundles(std::vector<Bundle> bundles);

trust::RevocationContents JoinRevocations(std::vector<RevocationList> lists);

}  // namespace nomen::backup

#endif  // NOMEN_SERVER_BACKUP_DOCUMENTS_H_
