#include "nomen/client.h"

#include "client/rpc/agent.h"
#include "core/base/check.h"
#include "core/base/hex.h"

namespace nomen {
namespace {

rpc::Agent AgentOf(const Keyring& keyring, Timeout timeout) {
  return {keyring.home(), rpc::LinkedOnline(), SystemRandom(), timeout};
}

Result<Enrolment> EnrolmentOf(const Result<rpc::Fetched>& fetched) {
  if (!fetched.ok()) return fetched.error();
  return Enrolment{fetched->documents.bundle.fingerprint(), fetched->name};
}

}  // namespace

Result<Bundle> Client::Trust(std::string_view address, const Fingerprint& fingerprint,
                             Timeout timeout) {
  NOMEN_ASSIGN(const trust::Address parsed, trust::Address::Parse(address));
  NOMEN_ASSIGN(rpc::Refreshed trusted, AgentOf(keyring_, timeout).Trust(parsed, fingerprint));
  return std::move(trusted.bundle);
}

Result<Bundle> Client::Refresh(const Fingerprint& authority, Timeout timeout) {
  NOMEN_ASSIGN(rpc::Refreshed refreshed, AgentOf(keyring_, timeout).Refresh(authority));
  return std::move(refreshed.bundle);
}

Result<Enrolment> Client::Enroll(std::string_view invite, Timeout timeout) {
  NOMEN_ASSIGN(const trust::Invite parsed, trust::Invite::Parse(AsBytes(invite)));
  return EnrolmentOf(AgentOf(keyring_, timeout).Enroll(parsed));
}

Result<Enrolment> Client::EnrollByCertificate(const Fingerprint& authority,
                                              const CertificateOptions& options, Timeout timeout) {
  return EnrolmentOf(AgentOf(keyring_, timeout).EnrollByCertificate(authority, options));
}

Result<Enrolment> Client::EnrollByToken(const Fingerprint& authority, std::string_view token,
                                        Timeout timeout) {
  return EnrolmentOf(AgentOf(keyring_, timeout).EnrollByToken(authority, AsBytes(token)));
}

Result<Enrolment> Client::SignIn(const Fingerprint& authority, const SignInOptions& options,
                                 Timeout timeout) {
  if (!options.prompt) return Error(Code::kInvalidInput, "signing in needs a prompt");
  return EnrolmentOf(AgentOf(keyring_, timeout).SignIn(authority, options));
}

Status Client::Fetch(const Enrolment& enrolment, const FetchOptions& options, Timeout timeout) {
  NOMEN_TRY(AgentOf(keyring_, timeout).Fetch(enrolment, options));
  return {};
}

Result<Signer> Client::GetSigner(const Enrolment& enrolment, Timeout timeout) {
  return AgentOf(keyring_, timeout).GetSigner(enrolment);
}

Result<std::vector<AuditEntry>> Client::Audit(const Enrolment& enrolment, Timeout timeout) {
  NOMEN_ASSIGN(std::vector<trust::HistoryEntry> history,
               AgentOf(keyring_, timeout).History(enrolment));
  std::vector<AuditEntry> entries;
  entries.reserve(history.size());
  for (auto& [time, event, device, details] : history) {
    entries.push_back({time, std::move(event), ToHex(device), std::move(details)});
  }
  return entries;
}

Result<Decrypted> Client::Decrypt(Source& message, Sink& plaintext, const DecryptOptions& options,
                                  Timeout timeout) {
  return AgentOf(keyring_, timeout).Decrypt(message, plaintext, options);
}

}  // namespace nomen
