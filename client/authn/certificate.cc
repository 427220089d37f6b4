// A client certificate's files, and the proof that they make.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "authn/x509.h"
#include "client/authn/proofs.h"
#include "core/base/check.h"

namespace nomen::authn {
namespace {

class LoadedCertificate final : public Certificate {
 public:
  LoadedCertificate(std::vector<Bytes> chain, x509::Key key, std::vector<Identity> names,
                    Time not_after)
      : chain_(std::move(chain)),
        key_(std::move(key)),
        names_(std::move(names)),
        not_after_(not_after) {}

  const std::vector<Identity>& names() const override { return names_; }
  Time not_after() const override { return not_after_; }

  Result<trust::CertificateProof> Prove(const std::optional<Identity>& name,
                                        const Fingerprint& authority,
                                        const falcon::PublicKey& device_key) const override {
    if (name && !std::ranges::binary_search(names_, *name)) {
      return Error(Code::kInvalidInput, "the certificate does not name " + name->text(),
                   "it names " + names_.front().text() + (names_.size() > 1 ? " and others" : ""));
    }
    NOMEN_ASSIGN(Bytes signature, x509::Sign(*key_, trust::CertificateChallenge(
                                                        authority, device_key, chain_.front())));
    return trust::CertificateProof{chain_, name, std::move(signature)};
  }

 private:
  const std::vector<Bytes> chain_;
  const x509::Key key_;
  const std::vector<Identity> names_;
  const Time not_after_;
};

}  // namespace

Result<std::unique_ptr<const Certificate>> ReadCertificateFiles(const CertificateFiles& files) {
  const x509::ErrorScope errors;
  NOMEN_ASSIGN(std::vector<x509::Certificate> certificates, x509::ReadCertificates(files.chain));
  NOMEN_ASSIGN(x509::Key key, x509::ReadKey(files.key));

  // Some tools write the CA's certificate first.
  const auto own = std::ranges::find_if(certificates, [&](const x509::Certificate& certificate) {
    return X509_check_private_key(certificate.get(), key.get()) == 1;
  });
  if (own == certificates.end()) {
    return Error(Code::kInvalidInput,
                 files.key.string() + " is not the key of a certificate in " + files.chain.string(),
                 "if they are being renewed just now, try again");
  }
  std::rotate(certificates.begin(), own, own + 1);
  if (certificates.size() > trust::kMaxChainLength) {
    return Error(Code::kInvalidInput,
                 files.chain.string() + " holds over " + std::to_string(trust::kMaxChainLength) +
                     " certificates",
                 "keep the client's own and its intermediates");
  }

  const X509& leaf = *certificates.front();
  std::vector<Identity> names = x509::NamesOf(leaf);
  if (names.empty()) {
    return Error(
        Code::kInvalidInput,
        files.chain.string() + " has no email, DNS or SPIFFE name that could be an identity",
        "it needs one as a subjectAltName; a common name or a wildcard does not count");
  }
  NOMEN_ASSIGN(const Time not_after, x509::TimeOf(X509_get0_notAfter(&leaf)));
  std::vector<Bytes> chain;
  chain.reserve(certificates.size());
  for (const x509::Certificate& each : certificates) chain.push_back(x509::ToDer(*each));
  return std::make_unique<const LoadedCertificate>(std::move(chain), std::move(key),
                                                   std::move(names), not_after);
}

}  // namespace nomen::authn
