// The part of Agent that fetches the key for a message.

#include <algorithm>
#include <list>
#include <set>

#include "client/keyring/open.h"
#include "client/rpc/agent.h"
#include "client/rpc/errors.h"
#include "core/base/check.h"
#include "core/trust/bundle_contents.h"

namespace nomen::rpc {

using keyring::Device;

// One run of FetchKeyThat. It goes online, and opens a seal, only once it has something to ask.
class Agent::Search {
 public:
  Search(const Agent& agent, const Bundle& bundle, uint32_t generation, const Period& period,
         const keyring::Names& names, const Fits& fits)
      : agent_(agent),
        bundle_(bundle),
        generation_(generation),
        period_(period),
        names_(names),
        fits_(fits) {}

  Result<bool> Run() {
    Result<bool> found = Look();
    for (const Visit& visit : visits_) agent_.KeepIfPossible(visit);
    if (found.ok() && !*found && refusal_.has_value()) return *refusal_;
    return found;
  }

 private:
  Result<bool> Look() {
    NOMEN_ASSIGN(const std::vector<Device> devices, agent_.home_.Devices(bundle_.fingerprint()));
    for (const Device& device : devices) {
      NOMEN_ASSIGN(const bool found, Try(device, device.identity));
      if (found) return true;
    }
    for (const Device& device : devices) {
      NOMEN_ASSIGN(const bool found, TryGrants(device, device.grants));
      if (found) return true;
    }
    // A grant may be new. Asking for the list tells the authority nothing about the message.
    for (const Device& device : devices) {
      if (!MayBeGranted(device)) continue;
      const Result<std::vector<trust::GrantedName>> grants = AskForGrants(device);
      if (!grants.ok() && !refusal_.has_value()) {
        agent_.WarnIfFailed("cannot ask which names are granted to " + device.identity.text(),
                            grants.error());
      }
      if (!grants.ok()) continue;
      NOMEN_ASSIGN(const bool found, TryGrants(device, *grants));
      if (found) return true;
    }
    return false;
  }

  bool MayBeGranted(const Device& device) const {
    if (hopeless_) return false;
    return !names_.has_value() || std::ranges::any_of(*names_, [&](const Identity& name) {
      return !asked_.contains({device.identity, name});
    });
  }

  Result<std::vector<trust::GrantedName>> AskForGrants(const Device& device) {
    NOMEN_ASSIGN(Visit* const visit, VisitOf(device));
    const Result<trust::KeyReply> reply = visit->GetKeys({});
    hopeless_ = IsOutage(reply.code());
    if (!reply.ok()) return reply.error();
    return reply->standing.grants;
  }

  Result<bool> TryGrants(const Device& device, const std::vector<trust::GrantedName>& grants) {
    for (const trust::GrantedName& grant : grants) {
      // A named recipient is asked for in any case, so that the authority can say why not.
      const bool reaches = generation_ >= grant.first_generation && period_ >= grant.first_period;
      if (!reaches && !names_.has_value()) continue;
      NOMEN_ASSIGN(const bool found, Try(device, grant.name));
      if (found) return true;
    }
    return false;
  }

  Result<bool> Try(const Device& device, const Identity& name) {
    if (names_.has_value() && std::ranges::count(*names_, name) == 0) return false;
    if (!asked_.emplace(device.identity, name).second) return false;
    // It may be at hand, if it fitted no hidden stanza or another thread has just fetched it.
    NOMEN_ASSIGN(const auto held,
                 agent_.home_.FindKeys(bundle_, generation_, period_, std::vector{name}));
    if (!held.empty() && held.front().ok()) return fits_(*held.front());
    if (hopeless_) return false;

    NOMEN_ASSIGN(Visit* const visit, VisitOf(device));
    const Result<trust::DeliveredKey> key = WhileFetching(
        "no key for " + name.text() + " in " + period_.text(), bundle_, Fetch(*visit, name));
    if (!key.ok()) {
      refusal_ = refusal_.value_or(key.error());
      hopeless_ = IsOutage(key.code()) || key.code() == Code::kNoKey;
      return false;
    }
    // A keyring that cannot be written is no reason to leave the message shut.
    agent_.WarnIfFailed("the key was fetched but not kept",
                        agent_.home_.AddKeys(bundle_.fingerprint(), {&*key, 1}));
    return fits_({name, key->key});
  }

  Result<trust::DeliveredKey> Fetch(Visit& visit, const Identity& name) {
    const auto known = [&] {
      return session_->bundle().contents().FindGeneration(generation_) != nullptr;
    };
    if (!known()) NOMEN_TRY(session_->RefreshBundle());
    if (!known()) {
      return Error(Code::kNoKey, "it has no generation " + std::to_string(generation_),
                   "the message may be damaged; get another copy of it from the sender");
    }
    NOMEN_ASSIGN(trust::KeyReply reply, visit.GetKeys({.keys = {{generation_, period_, name}}}));
    return std::move(reply.keys.front());
  }

  Result<Visit*> VisitOf(const Device& device) {
    for (Visit& visit : visits_) {
      if (visit.device().identity == device.identity) return &visit;
    }
    NOMEN_ASSIGN(falcon::PrivateKey key, agent_.home_.GetDeviceKey(bundle_, device));
    if (!session_.has_value()) session_.emplace(agent_.StartNetwork(), bundle_);
    return &visits_.emplace_back(*session_, device, std::move(key));
  }

  const Agent& agent_;
  const Bundle& bundle_;
  const uint32_t generation_;
  const Period period_;
  const keyring::Names& names_;
  const Fits& fits_;

  std::optional<Session> session_;
  std::list<Visit> visits_;
  std::set<std::pair<Identity, Identity>> asked_;  // Which enrolment, for which name.
  std::optional<Error> refusal_;                   // The first.
  bool hopeless_ = false;                          // Any other request would fare the same.
};

Result<bool> Agent::FetchKeyThat(const Bundle& bundle, uint32_t generation, const Period& period,
                                 const keyring::Names& names, const Fits& fits) const {
  return Search(*this, bundle, generation, period, names, fits).Run();
}

Result<keyring::Unlocked> Agent::FetchFor(const Bundle& bundle, const envelope::Header& header,
                                          const DecryptOptions& options) const {
  std::optional<keyring::Unlocked> unlocked;
  NOMEN_TRY(FetchKeyThat(bundle, header.scope.generation, header.scope.period,
                         keyring::Candidates(header, options),
                         [&](const keyring::HeldKey& key) -> Result<bool> {
                           NOMEN_ASSIGN(unlocked, keyring::TryKey(header, key));
                           return unlocked.has_value();
                         }));
  if (unlocked.has_value()) return *std::move(unlocked);
  // Nothing is left to fetch, and the keyring says best why none of its keys fits.
  NOMEN_ASSIGN(const Bundle latest, home_.GetBundle(bundle.fingerprint()));
  return keyring::Unlock(home_, latest, header, options);
}

Result<Decrypted> Agent::Decrypt(Source& message, Sink& plaintext,
                                 const DecryptOptions& options) const {
  return keyring::OpenMessage(home_, message, plaintext, options,
                              [&](const Bundle& bundle, const envelope::Header& header) {
                                return FetchFor(bundle, header, options);
                              });
}

}  // namespace nomen::rpc
