#include "client/authn/prover.h"

#include <thread>

#include "client/authn/proofs.h"

namespace nomen::authn {

const Prover& LinkedProver() {
  struct Linked final : Prover {
    Result<std::unique_ptr<const Certificate>> LoadCertificate(
        const CertificateFiles& files) const override {
      return ReadCertificateFiles(files);
    }
    Result<Token> ParseToken(ByteView saved) const override { return ReadSavedToken(saved); }
    Result<Token> SignIn(const trust::OidcIssuer& issuer,
                         const SignInOptions& options) const override {
      return RunDeviceFlow(issuer, options,
                           [](std::chrono::seconds time) { std::this_thread::sleep_for(time); });
    }
  };
  static const Linked prover;
  return prover;
}

}  // namespace nomen::authn
