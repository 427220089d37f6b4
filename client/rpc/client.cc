#include "nomen/client.h"

#include "client/rpc/agent.h"
#include "core/base/check.h"

namespace nomen {
namespace {

rpc::Agent AgentOf(const Keyring& keyring, Timeout timeout) {
  return {keyring.home(), rpc::LinkedOnline(), SystemRandom(), timeout};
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
  NOMEN_ASSIGN(rpc::Fetched fetched, AgentOf(keyring_, timeout).Enroll(parsed));
  return Enrolment{parsed.fingerprint, std::move(fetched.name)};
}

Status Client::Fetch(const Enrolment& enrolment, const FetchOptions& options, Timeout timeout) {
  NOMEN_TRY(AgentOf(keyring_, timeout).Fetch(enrolment, options));
  return {};
}

Result<Decrypted> Client::Decrypt(Source& message, Sink& plaintext, const DecryptOptions& options,
                                  Timeout timeout) {
  NOMEN_ASSIGN(rpc::Opened opened, AgentOf(keyring_, timeout).Decrypt(message, plaintext, options));
  return std::move(opened.with);
}

}  // namespace nomen
