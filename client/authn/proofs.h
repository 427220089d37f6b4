// The parts of the real Prover, each as prover.h describes it.

#ifndef NOMEN_CLIENT_AUTHN_PROOFS_H_
#define NOMEN_CLIENT_AUTHN_PROOFS_H_

#include <chrono>
#include <functional>
#include <memory>

#include "client/authn/prover.h"

namespace nomen::authn {

Result<std::unique_ptr<const Certificate>> ReadCertificateFiles(const CertificateFiles& files);

Result<Token> ReadSavedToken(ByteView saved);

// `wait` is called before each poll.
Result<Token> RunDeviceFlow(const trust::OidcIssuer& issuer, const SignInOptions& options,
                            const std::function<void(std::chrono::seconds)>& wait);

}  // namespace nomen::authn

#endif  // NOMEN_CLIENT_AUTHN_PROOFS_H_
