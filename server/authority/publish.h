// Signing the bundle and the revocation list, and keeping them fresh.

#ifndef NOMEN_SERVER_AUTHORITY_PUBLISH_H_
#define NOMEN_SERVER_AUTHORITY_PUBLISH_H_

#include <chrono>

#include "core/trust/bundle_contents.h"
#include "core/trust/revocation_contents.h"
#include "server/authority/context.h"

namespace nomen::authority {

// Each document is signed afresh this often.
inline constexpr std::chrono::days kSigningInterval{7};

// Each takes the moment's contents with its changes, and stamps, signs, stores and audits them.
// Call it once in a transaction, and Context::Refresh after the commit.
Status Publish(Context& context, store::Transaction& transaction, Time now,
               trust::BundleContents contents);
Status Publish(Context& context, store::Transaction& transaction, Time now,
               trust::RevocationContents contents);

// Signs a bundle that is true to `settings`, if it differs from the stored one or `always`.
Status PublishSettings(Context& context, const Settings& settings, bool always);

// Signs whichever document is due.
Status PublishDue(Context& context);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_PUBLISH_H_
