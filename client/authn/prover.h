// Makes the proofs, other than an invite, with which a device enrols (docs/formats/enrolment.md).
// It is an interface because it needs libcurl, which `nomen` loads only when it goes online.

#ifndef NOMEN_CLIENT_AUTHN_PROVER_H_
#define NOMEN_CLIENT_AUTHN_PROVER_H_

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/secret.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/enrolment.h"
#include "os/file.h"

namespace nomen::authn {

// Both are PEM, and may be the same file.
struct CertificateFiles {
  os::Path chain;  // The client's certificate, then any intermediates.
  os::Path key;    // Not encrypted: renewal is unattended.
};

// A certificate and its key, as the files held them at one moment. Immutable.
class Certificate {
 public:
  virtual ~Certificate() = default;

  // The email, DNS and SPIFFE names that could be identities, in ascending order. At least one.
  virtual const std::vector<Identity>& names() const = 0;
  virtual Time not_after() const = 0;

  // `name` chooses among its names; a renewal gives the enrolled one.
  virtual Result<trust::CertificateProof> Prove(const std::optional<Identity>& name,
                                                const Fingerprint& authority,
                                                const falcon::PublicKey& device_key) const = 0;
};

// The claims are as the token states them: only the authority verifies it.
struct Token {
  SecretBytes text;
  std::string issuer;
  std::string subject;
};

// What a person must do to sign in. Every text is safe to print.
struct SignInPrompt {
  std::string url;
  std::string code;
  std::string url_with_code;  // May be empty.
  std::chrono::seconds lasts;
};

struct SignInOptions {
  std::function<void(const SignInPrompt&)> prompt;  // Called once.
  os::Path ca_file = {};                            // For the issuer's TLS. Empty: the system's.
};

// Thread-safe.
class Prover {
 public:
  virtual ~Prover() = default;

  // Fails with kInvalidInput, also if the key is not the certificate's.
  virtual Result<std::unique_ptr<const Certificate>> LoadCertificate(
      const CertificateFiles& files) const = 0;

  // The ID token in a file's contents: bare, after `Bearer`, in quotes, wrapped over lines, or in
  // a token endpoint's JSON. Fails with kInvalidInput, and repeats none of it.
  virtual Result<Token> ParseToken(ByteView saved) const = 0;

  // Gets an ID token by the device flow of RFC 8628, which takes as long as the person does. Fails
  // with kRefused if they decline or the code expires, and with kUnavailable if the issuer is down.
  virtual Result<Token> SignIn(const trust::OidcIssuer& issuer,
                               const SignInOptions& options) const = 0;
};

// The real one, for code that links nomen_prover.
const Prover& LinkedProver();

}  // namespace nomen::authn

#endif  // NOMEN_CLIENT_AUTHN_PROVER_H_
