// Checks a certificate's proof against the configured CAs (docs/formats/enrolment.md).

#ifndef NOMEN_SERVER_AUTHN_CERTIFICATE_AUTHORITY_H_
#define NOMEN_SERVER_AUTHN_CERTIFICATE_AUTHORITY_H_

#include <span>

#include "authn/x509.h"
#include "server/authn/patterns.h"
#include "server/authn/settings.h"
#include "server/authority/verifier.h"

namespace nomen::authn {

// Each has a store of its own, so that no chain to one is taken for another's names.
struct CertificateAuthority {
  // Fails with kInvalidInput.
  static Result<CertificateAuthority> Load(const CaSettings& settings);

  x509::Owned<X509_STORE, X509_STORE_free> anchors;
  Patterns names;
};

// As Verifier::VerifyCertificate. Thread-safe.
Result<authority::VerifiedCertificate> CheckCertificate(std::span<const CertificateAuthority> cas,
                                                        const trust::CertificateProof& proof,
                                                        ByteView challenge, Time now);

}  // namespace nomen::authn

#endif  // NOMEN_SERVER_AUTHN_CERTIFICATE_AUTHORITY_H_
