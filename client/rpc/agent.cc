#include "client/rpc/agent.h"

#include <string>
#include <utility>
#include <vector>

#include "client/rpc/fetch_keys.h"
#include "core/base/check.h"
#include "core/envelope/encrypt.h"
#include "core/trust/bundle_contents.h"

namespace nomen::rpc {
namespace {

using envelope::AuthorityName;
using keyring::Device;
using keyring::ParseDeviceKey;

// Puts what was being done before an error, and gives it a next step if it has none.
template <typename Outcome>
Outcome While(const std::string& doing, Outcome outcome, const char* hint = "") {
  if (outcome.ok()) return outcome;
  const Error& error = outcome.error();
  // To callers, kDamaged means their message. Here it is a reply that failed its checks.
  if (error.code == Code::kDamaged) {
    return Error(Code::kFailed, doing + ": " + error.message,
                 "try again; if it lasts, tell the authority's operator");
  }
  return Error(error.code, doing + ": " + error.message, error.hint.empty() ? hint : error.hint);
}

// The same for a request for keys. A refusal of one names its identity and period already, and
// lacks only the authority.
template <typename Outcome>
Outcome WhileFetching(const std::string& what, const Bundle& bundle, Outcome outcome) {
  constexpr std::string_view kRefusal = "no key for ";
  if (outcome.ok()) return outcome;
  Error error = outcome.error();
  std::string doing = what;
  const size_t colon = error.message.find(": ");
  if (error.message.starts_with(kRefusal) && colon != std::string::npos) {
    doing = error.message.substr(0, colon);
    error.message.erase(0, colon + 2);
  }
  return While(doing + " from " + AuthorityName(bundle), Outcome(std::move(error)),
               "ask the authority's operator");
}

// The device as a standing describes it, once the endorsement in that has been verified.
Result<Device> DeviceFrom(const trust::Standing& standing, const Bundle& bundle,
                          const falcon::PrivateKey& key, const keyring::InviteTag& invite) {
  NOMEN_ASSIGN(const trust::Endorsement endorsement,
               trust::OwnEndorsement(standing, bundle, key.public_key()));
  return Device{endorsement.identity(), invite, key.Serialize(), standing.endorsement,
                standing.enrolment_ends};
}

Status CheckLengths(const Bundle& bundle, const std::vector<Period>& periods) {
  for (const Period& period : periods) {
    if (period.length() == bundle.period_length()) continue;
    return Error(Code::kInvalidInput,
                 period.text() + " is not a period of " + AuthorityName(bundle) +
                     ", whose period length is " +
                     std::string(PeriodLengthName(bundle.period_length())),
                 "`nomen status` shows how its periods are written");
  }
  return {};
}

Result<trust::DeliveredKey> FetchOne(Session& session, const Device& device,
                                     const envelope::Scope& scope) {
  const auto known = [&] {
    return session.bundle().contents().FindGeneration(scope.generation) != nullptr;
  };
  if (!known()) NOMEN_TRY(session.RefreshBundle());
  if (!known()) {
    return Error(Code::kNoKey, "it has no generation " + std::to_string(scope.generation),
                 "the message may be damaged; get another copy of it from the sender");
  }
  NOMEN_ASSIGN(const falcon::PrivateKey key, ParseDeviceKey(session.bundle(), device.key));
  const trust::KeyName name{scope.generation, scope.period, device.identity};
  NOMEN_ASSIGN(trust::KeyReply reply, session.GetKeys({.keys = {name}}, key));
  return std::move(reply.keys.front());
}

}  // namespace

Result<Session> Agent::FirstContact(const trust::Address& address,
                                    const Fingerprint& authority) const {
  NOMEN_ASSIGN(const std::optional<Bundle> floor, home_.FindFloor(authority));
  return Session::FirstContact(StartNetwork(), address, authority, floor);
}

Result<keyring::Trusted> Agent::Keep(const Bundle& bundle) const {
  Result<keyring::Trusted> outcome = home_.Trust(bundle);
  // The session began at the floor, so another process has stored a still newer one since.
  if (outcome.code() == Code::kInvalidInput) return keyring::Trusted::kUnchanged;
  return outcome;
}

Result<Refreshed> Agent::Trust(const trust::Address& address,
                               const Fingerprint& fingerprint) const {
  NOMEN_ASSIGN(const Session session,
               While("cannot trust " + address.text(), FirstContact(address, fingerprint)));
  NOMEN_ASSIGN(const keyring::Trusted outcome, Keep(session.bundle()));
  return Refreshed{session.bundle(), outcome};
}

Result<Refreshed> Agent::Refresh(const Fingerprint& authority) const {
  NOMEN_ASSIGN(const Bundle held, home_.GetBundle(authority));
  Session session(StartNetwork(), held);
  NOMEN_TRY(While("cannot refresh the bundle of " + AuthorityName(held), session.RefreshBundle()));
  NOMEN_ASSIGN(const keyring::Trusted outcome, Keep(session.bundle()));
  return Refreshed{session.bundle(), outcome};
}

Result<Fetched> Agent::Enroll(const trust::Invite& invite) const {
  const std::string doing = "cannot enrol with " + invite.address.text();
  NOMEN_ASSIGN(Session session, While(doing, FirstContact(invite.address, invite.fingerprint)));

  // The key is durable before the invite is spent on it, so that a second run can send it again.
  NOMEN_ASSIGN(const SecretBytes fresh,
               online_.NewDeviceKey(session.bundle().parameter_set(), random_));
  NOMEN_ASSIGN(const SecretBytes secret, While(doing, home_.BeginEnrolment(invite, fresh)));
  NOMEN_ASSIGN(const falcon::PrivateKey key, ParseDeviceKey(session.bundle(), secret));

  NOMEN_ASSIGN(
      const trust::Standing standing,
      While(doing, session.Enroll(invite, key), "ask the authority's operator for a new invite"));
  NOMEN_ASSIGN(const Device device,
               While(doing, DeviceFrom(standing, session.bundle(), key, keyring::TagOf(invite))));
  constexpr const char* kAgain = "put that right, then run `nomen enroll` with the same invite";
  NOMEN_TRY(While(doing, Keep(session.bundle()), kAgain));
  NOMEN_TRY(While(doing, home_.FinishEnrolment(invite.fingerprint, device), kAgain));

  NOMEN_ASSIGN(KeyRange range, PermittedKeys(session.bundle(), standing));
  return While("enrolled as " + device.identity.text() + ", but got no keys from " +
                   AuthorityName(session.bundle()),
               FetchKeys(session, home_, key, device.identity, std::move(range)),
               "run `nomen fetch`");
}

Result<Fetched> Agent::Fetch(const Enrolment& enrolment, const FetchOptions& options) const {
  NOMEN_ASSIGN(const std::vector<Device> devices,
               home_.Devices(enrolment.authority, std::vector{enrolment.identity}));
  if (devices.empty()) {
    return Error(Code::kNoKey,
                 "this keyring is not enrolled as " + enrolment.identity.text() +
                     " with the authority " + enrolment.authority.text(),
                 "ask its operator for an invite and run `nomen enroll`");
  }
  const Device& held = devices.front();
  NOMEN_ASSIGN(const Bundle bundle, home_.GetBundle(enrolment.authority));
  NOMEN_TRY(CheckLengths(bundle, options.periods));
  const Identity& name = options.name.has_value() ? *options.name : held.identity;

  const auto fetch = [&]() -> Result<Fetched> {
    NOMEN_ASSIGN(const falcon::PrivateKey key, ParseDeviceKey(bundle, held.key));
    Session session(StartNetwork(), bundle);
    // First and by itself, so that a device which is refused still learns the bundle.
    NOMEN_TRY(session.RefreshBundle());
    NOMEN_TRY(Keep(session.bundle()));
    NOMEN_ASSIGN(const trust::KeyReply reply, session.GetKeys({.endorsement = true}, key));
    NOMEN_TRY(Keep(session.bundle()));
    NOMEN_ASSIGN(const Device device,
                 DeviceFrom(reply.standing, session.bundle(), key, held.invite));
    if (device.identity != held.identity) {
      return Error(Code::kDamaged, "it endorsed this device as " + device.identity.text());
    }
    NOMEN_TRY(home_.UpdateDevice(enrolment.authority, device));

    KeyRange range;
    if (name == held.identity) {
      NOMEN_ASSIGN(range, PermittedKeys(session.bundle(), reply.standing));
    } else {
      // The standing's bounds are for the device's own identity, which alone may fetch ahead.
      NOMEN_ASSIGN(const Period present,
                   Period::Containing(reply.standing.now, bundle.period_length()));
      range.periods = {present};
    }
    if (!options.periods.empty()) range.periods = options.periods;
    return FetchKeys(session, home_, key, name, std::move(range));
  };
  const std::string when = options.periods.size() == 1 ? " in " + options.periods[0].text() : "";
  return WhileFetching("cannot fetch keys for " + name.text() + when, bundle, fetch());
}

Result<keyring::Unlocked> Agent::FetchAndUnlock(const Bundle& bundle,
                                                const envelope::Header& header,
                                                const DecryptOptions& options,
                                                std::optional<Error>& not_kept) const {
  NOMEN_ASSIGN(const std::vector<Device> devices,
               home_.Devices(bundle.fingerprint(), keyring::Candidates(header, options)));
  const envelope::Scope& scope = header.scope;
  Session session(StartNetwork(), bundle);
  std::optional<Error> refusal;
  for (const Device& device : devices) {
    // It may be at hand, if it fitted no hidden stanza or another thread has just fetched it.
    NOMEN_ASSIGN(const auto held, home_.FindKeys(bundle, scope.generation, scope.period,
                                                 std::vector{device.identity}));
    std::optional<keyring::HeldKey> key;
    if (!held.empty() && held.front().ok()) {
      key = *held.front();
    } else {
      const Result<trust::DeliveredKey> delivered =
          WhileFetching("no key for " + device.identity.text() + " in " + scope.period.text(),
                        bundle, FetchOne(session, device, scope));
      if (!delivered.ok()) {
        refusal = refusal.value_or(delivered.error());
        continue;
      }
      // A keyring that cannot be written is no reason to leave the message shut.
      const Result<keyring::Trusted> kept = Keep(session.bundle());
      const Status stored =
          kept.ok() ? home_.AddKeys(bundle.fingerprint(), {&*delivered, 1}) : kept.error();
      if (!stored.ok()) not_kept = stored.error();
      key = keyring::HeldKey{device.identity, delivered->key};
    }
    NOMEN_ASSIGN(std::optional<keyring::Unlocked> unlocked, keyring::TryKey(header, *key));
    if (unlocked.has_value()) return *std::move(unlocked);
  }
  if (refusal.has_value()) return *refusal;
  // Nothing is left to fetch, and the keyring says best why none of its keys fits.
  return keyring::Unlock(home_, session.bundle(), header, options);
}

Result<Opened> Agent::Decrypt(Source& message, Sink& plaintext,
                              const DecryptOptions& options) const {
  NOMEN_ASSIGN(const envelope::Header header, envelope::ReadHeader(message));
  NOMEN_ASSIGN(const Bundle bundle, keyring::BundleFor(home_, header, options));
  Result<keyring::Unlocked> unlocked = keyring::Unlock(home_, bundle, header, options);
  std::optional<Error> not_kept;
  if (unlocked.code() == Code::kNoKey) unlocked = FetchAndUnlock(bundle, header, options, not_kept);
  if (!unlocked.ok()) return unlocked.error();
  NOMEN_ASSIGN(Decrypted with, keyring::ReadPayload(*unlocked, message, plaintext));
  return Opened{std::move(with), std::move(not_kept)};
}

}  // namespace nomen::rpc
