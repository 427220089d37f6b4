// What rows and the revocation list keep of certificates and tokens (docs/formats/enrolment.md).

#ifndef NOMEN_SERVER_AUTHORITY_PROOFS_H_
#define NOMEN_SERVER_AUTHORITY_PROOFS_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/symmetric/hash.h"
#include "nomen/result.h"
#include "server/store/rows.h"

namespace nomen::authority {

// They are indexed, at 40 bytes each, and a row of a PostgreSQL index has at most 2,704 bytes.
inline constexpr size_t kMaxCertificateKeys = 64;

// A key whose certificate enrolled or renewed a device, and when that certificate ends.
struct CertificateKey {
  Digest hash;
  Time ends;
};

// A certificate may be renewed under another key while the old one is still good. Whoever steals
// the device may have both, so its row lists each key until its certificate ends. Fails with
// kRefused past kMaxCertificateKeys.
Status AddCertificateKey(const CertificateKey& key, Time now, store::DeviceRow& device);

// The hashes that revoking `device` bars. None unless a certificate enrolled it.
std::vector<Digest> CertificateKeysOf(const store::DeviceRow& device);

// An OIDC account as the holder of one name. Barring it leaves the account's other names alone.
Digest AccountHash(std::string_view identity, std::string_view issuer, std::string_view subject);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_PROOFS_H_
