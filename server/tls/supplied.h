// A server certificate that the operator supplies, for callers that do not have the bundle.

#ifndef NOMEN_SERVER_TLS_SUPPLIED_H_
#define NOMEN_SERVER_TLS_SUPPLIED_H_

#include <string_view>

#include "nomen/period.h"
#include "nomen/result.h"
#include "server/tls/certificates.h"

namespace nomen::tls {

struct SuppliedCertificate {
  // `chain` is PEM, with the server's own certificate first. Fails with kInvalidInput unless a TLS
  // server can use the two together. It does not look at the clock.
  static Result<SuppliedCertificate> Parse(std::string_view chain, std::string_view private_key);

  bool IsValidAt(Time now) const { return starts <= now && now <= expires; }

  ServerCertificate pem;
  Time starts;   // The latest notBefore in the chain.
  Time expires;  // The earliest notAfter.
};

}  // namespace nomen::tls

#endif  // NOMEN_SERVER_TLS_SUPPLIED_H_
