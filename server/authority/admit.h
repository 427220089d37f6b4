// Whether a proof that holds may enrol a device (docs/formats/enrolment.md). Each of these writes
// the device's row and the audit record, or refuses. A key that is enrolled already keeps its row,
// and so cannot shed a revocation.

#ifndef NOMEN_SERVER_AUTHORITY_ADMIT_H_
#define NOMEN_SERVER_AUTHORITY_ADMIT_H_

#include <cstdint>

#include "core/falcon/falcon.h"
#include "server/authority/context.h"
#include "server/authority/verifier.h"

namespace nomen::authority {

// One device key's application, within one transaction.
struct Admission {
  Context& context;
  store::Transaction& transaction;
  const Moment& moment;
  const falcon::PublicKey& key;
  Digest device;
};

// The caller has shown that it knows the secret of the invite with this number.
Result<Account> AdmitByInvite(const Admission& at, uint64_t number);
Result<Account> AdmitByCertificate(const Admission& at, const VerifiedCertificate& certificate);
Result<Account> AdmitByToken(const Admission& at, const VerifiedToken& token);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_ADMIT_H_
