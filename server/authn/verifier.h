// The authority's Verifier, on OpenSSL, libjose and libcurl.

#ifndef NOMEN_SERVER_AUTHN_VERIFIER_H_
#define NOMEN_SERVER_AUTHN_VERIFIER_H_

#include <memory>
#include <vector>

#include "core/trust/bundle_contents.h"
#include "server/authn/settings.h"
#include "server/authority/log.h"
#include "server/authority/verifier.h"

namespace nomen::authn {

// Reads the CAs' files, and does not use the network: an issuer's keys are fetched when a token
// needs them. Fails with kInvalidInput, and names the setting. `log` must outlive the result.
Result<std::shared_ptr<const authority::Verifier>> MakeVerifier(const Settings& settings,
                                                                authority::Log& log);

// What the bundle says of the issuers.
std::vector<trust::OidcIssuer> PublishedIssuers(const Settings& settings);

}  // namespace nomen::authn

#endif  // NOMEN_SERVER_AUTHN_VERIFIER_H_
