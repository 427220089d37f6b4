// What rows and the revocation list keep of certificates and tokens (docs/formats/enrolment.md).

#ifndef NOMEN_SERVER_AUTHORITY_PROOFS_H_
#define NOMEN_SERVER_AUTHORITY_PROOFS_H_

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/codec.h"
#include "core/symmetric/hash.h"
#include "server/store/rows.h"

namespace nomen::authority {

// A key whose certificate enrolled or renewed a device, and when that certificate ends.
struct CertificateKey {
  Digest hash;
  Time ends;
};

// A certificate may be renewed under another key while the old one is still good. Whoever steals
// the device has both, so its row lists both.
inline std::vector<CertificateKey> ReadCertificateKeys(ByteView proof_id) {
  std::vector<CertificateKey> keys;
  for (Decoder in(proof_id); !in.rest().empty();) {
    const Digest hash = in.Array<sizeof(Digest)>();
    const std::chrono::seconds ends(static_cast<int64_t>(in.U64()));
    if (!in.ok()) break;
    keys.push_back({hash, Time(ends)});
  }
  return keys;
}

// The hashes that revoking `device` bars. None unless a certificate enrolled it.
inline std::vector<Digest> CertificateKeysOf(const store::DeviceRow& device) {
  std::vector<Digest> hashes;
  if (device.proof_type != 2) return hashes;
  for (const CertificateKey& key : ReadCertificateKeys(device.proof_id)) hashes.push_back(key.hash);
  return hashes;
}

// An OIDC account as the holder of one name. Barring it leaves the account's other names alone.
inline Digest AccountHash(std::string_view identity, std::string_view issuer,
                          std::string_view subject) {
  return Hash("nomen/v1/oidc-account",
              {Encoder().Text8(identity).Text16(issuer).Text16(subject).view()});
}

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_PROOFS_H_
