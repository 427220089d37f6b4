// The part of Agent that enrols a device.

#include <algorithm>
#include <memory>
#include <system_error>

#include "client/keyring/vault.h"
#include "client/rpc/agent.h"
#include "client/rpc/documents.h"
#include "client/rpc/errors.h"
#include "core/base/check.h"
#include "core/trust/revocation_contents.h"

namespace nomen::rpc {
namespace {

using envelope::AuthorityName;
using keyring::ProofKind;
using trust::PendingEnrolment;

std::string Listed(const auto& items, const auto& text_of) {
  std::string text;
  for (const auto& item : items) {
    text.append(text.empty() ? "" : ", ").append(std::invoke(text_of, item));
  }
  return text;
}

// Links are kept, since a renewing agent may move them.
Result<os::Path> Absolute(const os::Path& path) {
  std::error_code error;
  os::Path absolute = std::filesystem::absolute(path, error);
  if (!error) return absolute;
  return Error(Code::kInvalidInput, "cannot find " + path.string() + ": " + error.message());
}

// Without a choice the authority takes the one name that its rules allow.
Status CheckChoice(const authn::Certificate& certificate, const CertificateOptions& options) {
  if (!options.name.has_value() || std::ranges::count(certificate.names(), *options.name) > 0) {
    return {};
  }
  return Error(Code::kInvalidInput,
               options.certificate.string() + " does not have the name " + options.name->text(),
               "its names are " + Listed(certificate.names(), &Identity::text));
}

Result<trust::OidcIssuer> ChosenIssuer(const Bundle& bundle, const std::string& url) {
  const std::vector<trust::OidcIssuer>& issuers = bundle.contents().oidc_issuers;
  if (issuers.empty()) {
    return Error(Code::kInvalidInput, AuthorityName(bundle) + " has no single sign-on",
                 "ask its operator for an invite");
  }
  if (url.empty() && issuers.size() == 1) return issuers.front();
  const auto chosen = std::ranges::find(issuers, url, &trust::OidcIssuer::url);
  if (chosen != issuers.end()) return *chosen;
  return Error(
      Code::kInvalidInput,
      AuthorityName(bundle) + (url.empty() ? " has several issuers" : " has no issuer " + url),
      "give --issuer one of " + Listed(issuers, &trust::OidcIssuer::url));
}

}  // namespace

struct Agent::Application {
  ProofKind proof;
  keyring::ProofTag tag;
  std::function<Result<PendingEnrolment>(const Bundle&, const falcon::PrivateKey&)> sign;
  const char* if_refused;
  EarlierKey earlier = EarlierKey::kKeep;
  std::optional<keyring::Renewal> renewal = {};
};

Result<Fetched> Agent::Apply(Session& session, const Application& application) const {
  const Fingerprint authority = session.bundle().fingerprint();
  const std::string doing = "cannot enrol with " + AuthorityName(session.bundle());

  // The key is durable before the proof is spent on it, so that a second run can send it again.
  NOMEN_ASSIGN(const SecretBytes fresh,
               online_.NewDeviceKey(session.bundle().parameter_set(), random_));
  const auto begin = [&](EarlierKey earlier) -> Result<falcon::PrivateKey> {
    NOMEN_ASSIGN(const SecretBytes secret,
                 While(doing, home_.BeginEnrolment(authority, application.tag, fresh, earlier)));
    return keyring::ParseDeviceKey(session.bundle(), secret);
  };
  NOMEN_ASSIGN(falcon::PrivateKey key, begin(application.earlier));
  if (application.proof != ProofKind::kInvite) {
    // A revoked key never serves again. Whether the proof may enrol another is the authority's say.
    NOMEN_ASSIGN(const std::optional<RevocationList> list, home_.FindRevocations(authority));
    if (list.has_value() && trust::ListsDevice(*list, trust::DeviceIdOf(key.public_key()).bytes)) {
      NOMEN_ASSIGN(key, begin(EarlierKey::kReplace));
    }
  }

  NOMEN_ASSIGN(const PendingEnrolment pending,
               While(doing, application.sign(session.bundle(), key)));
  NOMEN_ASSIGN(const trust::Standing standing,
               While(doing, session.Enroll(pending), application.if_refused));
  NOMEN_ASSIGN(const trust::Endorsement endorsement,
               While(doing, trust::OwnEndorsement(standing, session.bundle(), key.public_key())));
  const keyring::Device device{.identity = endorsement.identity(),
                               .id = trust::DeviceIdOf(key.public_key()),
                               .endorsement = standing.endorsement,
                               .ends = standing.enrolment_ends,
                               .proof = application.proof,
                               .tag = application.tag,
                               .renewal = application.renewal,
                               .grants = standing.grants};
  constexpr const char* kAgain = "put that right, then run the same `nomen enroll` again";
  NOMEN_ASSIGN(const keyring::Trusted outcome, While(doing, KeepBundle(session, home_), kAgain));
  NOMEN_TRY(While(doing, home_.FinishEnrolment(authority, device, key.Serialize()), kAgain));

  Visit visit(session, device, std::move(key));
  NOMEN_ASSIGN(Fetched fetched,
               While("enrolled as " + device.identity.text() + ", but cannot fetch from " +
                         AuthorityName(session.bundle()),
                     Collect(visit, standing, {}), "run `nomen fetch`"));
  fetched.documents.outcome = outcome;
  return fetched;
}

Result<Fetched> Agent::ApplyToTrusted(const Fingerprint& authority,
                                      const Application& application) const {
  NOMEN_ASSIGN(const Bundle held, home_.GetBundle(authority));
  NOMEN_TRY(home_.vault().Open());
  Session session(StartNetwork(), held);
  NOMEN_TRY(While("cannot enrol with " + AuthorityName(held), session.RefreshBundle()));
  NOMEN_ASSIGN(const Refreshed documents, KeepDocuments(session));
  NOMEN_ASSIGN(Fetched fetched, Apply(session, application));
  if (documents.outcome != keyring::Trusted::kUnchanged)
    fetched.documents.outcome = documents.outcome;
  if (documents.revocations != keyring::Trusted::kUnchanged) {
    fetched.documents.revocations = documents.revocations;
  }
  return fetched;
}

Result<Fetched> Agent::Enroll(const trust::Invite& invite) const {
  NOMEN_TRY(home_.vault().Open());  // Before the clock starts, since it may wait for a person.
  NOMEN_ASSIGN(Session session, While("cannot enrol with " + invite.address.text(),
                                      FirstContact(invite.address, invite.fingerprint)));
  const auto sign = [&](const Bundle& bundle, const falcon::PrivateKey& key) {
    return PendingEnrolment::ByInvite(bundle, invite, key, random_);
  };
  return Apply(session, {ProofKind::kInvite, keyring::TagOf(invite), sign,
                         "ask the authority's operator for a new invite"});
}

Result<Fetched> Agent::EnrollByCertificate(const Fingerprint& authority,
                                           const CertificateOptions& options,
                                           EarlierKey earlier) const {
  NOMEN_ASSIGN(const os::Path chain_file, Absolute(options.certificate));
  NOMEN_ASSIGN(const os::Path key_file, options.key.empty() ? chain_file : Absolute(options.key));
  NOMEN_ASSIGN(const authn::Prover* prover, online_.GetProver());
  NOMEN_ASSIGN(const std::unique_ptr<const authn::Certificate> certificate,
               prover->LoadCertificate({chain_file, key_file}));
  NOMEN_TRY(CheckChoice(*certificate, options));
  const auto sign = [&](const Bundle& bundle,
                        const falcon::PrivateKey& key) -> Result<PendingEnrolment> {
    NOMEN_ASSIGN(const trust::CertificateProof proof,
                 certificate->Prove(options.name, authority, key.public_key()));
    return PendingEnrolment::ByCertificate(bundle, proof, key, random_);
  };
  // A device key belongs to one identity, so the tag holds all that decides which.
  const keyring::ProofTag tag = keyring::TagOfCertificate(
      options.name.has_value() ? std::vector{*options.name} : certificate->names());
  return ApplyToTrusted(authority,
                        {ProofKind::kCertificate, tag, sign,
                         "ask the authority's operator which certificates it takes", earlier,
                         keyring::Renewal{chain_file, key_file, certificate->not_after()}});
}

Result<Fetched> Agent::EnrollWith(const Fingerprint& authority, const authn::Token& token,
                                  EarlierKey earlier) const {
  const auto sign = [&](const Bundle& bundle, const falcon::PrivateKey& key) {
    return PendingEnrolment::ByToken(bundle, token.text, key, random_);
  };
  return ApplyToTrusted(
      authority, {ProofKind::kToken, keyring::TagOfAccount(token.issuer, token.subject), sign,
                  "sign in again, or ask the authority's operator", earlier});
}

Result<Fetched> Agent::EnrollByToken(const Fingerprint& authority, ByteView saved,
                                     EarlierKey earlier) const {
  NOMEN_ASSIGN(const authn::Prover* prover, online_.GetProver());
  NOMEN_ASSIGN(const authn::Token token, prover->ParseToken(saved));
  return EnrollWith(authority, token, earlier);
}

Result<Fetched> Agent::SignIn(const Fingerprint& authority, const SignInOptions& options,
                              EarlierKey earlier) const {
  // Whatever else can fail does so before a person goes to the trouble.
  NOMEN_TRY(home_.vault().Open());
  NOMEN_ASSIGN(const Refreshed refreshed, Refresh(authority));
  NOMEN_ASSIGN(const trust::OidcIssuer issuer, ChosenIssuer(refreshed.bundle, options.issuer));
  NOMEN_ASSIGN(const authn::Prover* prover, online_.GetProver());
  const auto prompt = [&](const authn::SignInPrompt& asked) {
    options.prompt({asked.url, asked.code, asked.url_with_code, asked.lasts});
  };
  NOMEN_ASSIGN(const authn::Token token, prover->SignIn(issuer, {prompt, options.ca_file}));
  return EnrollWith(authority, token, earlier);
}

}  // namespace nomen::rpc
