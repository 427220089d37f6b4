// What an issuer says of itself, by OpenID Connect Discovery 1.0.

#ifndef NOMEN_AUTHN_DISCOVERY_H_
#define NOMEN_AUTHN_DISCOVERY_H_

#include <string>

#include "authn/json.h"
#include "http/https.h"

namespace nomen::authn {

// Fails with kUnavailable unless the answer is 200 and a JSON object.
Result<Json> GetObject(const std::string& url, const http::Options& options);

// Likewise, and if the document is that of another issuer.
Result<Json> Discover(const std::string& issuer, const http::Options& options);

}  // namespace nomen::authn

#endif  // NOMEN_AUTHN_DISCOVERY_H_
