// What nomen::Client and the `nomen` command do: sessions with an authority, whose results go into
// a keyring. nomen/client.h describes each call. This takes its network and randomness from the
// caller, and tells more of what happened.

#ifndef NOMEN_CLIENT_RPC_AGENT_H_
#define NOMEN_CLIENT_RPC_AGENT_H_

#include <cstddef>
#include <optional>

#include "client/keyring/home.h"
#include "client/keyring/unlock.h"
#include "client/rpc/session.h"
#include "nomen/client.h"

namespace nomen::rpc {

struct Refreshed {
  Bundle bundle;
  keyring::Trusted outcome;
};

struct Fetched {
  Bundle bundle;
  Identity name;
  size_t new_keys = 0;
  size_t held_keys = 0;  // Those that were wanted and already at hand.
};

struct Opened {
  Decrypted with;
  std::optional<Error> not_kept = {};  // Why a key that was fetched could not be stored.
};

// Thread-safe. Its arguments must outlive it.
class Agent {
 public:
  Agent(keyring::Home& home, const Online& online, Random& random, Timeout timeout)
      : home_(home), online_(online), random_(random), timeout_(timeout) {}

  Result<Refreshed> Trust(const trust::Address& address, const Fingerprint& fingerprint) const;
  Result<Refreshed> Refresh(const Fingerprint& authority) const;
  Result<Fetched> Enroll(const trust::Invite& invite) const;
  Result<Fetched> Fetch(const Enrolment& enrolment, const FetchOptions& options) const;
  Result<Opened> Decrypt(Source& message, Sink& plaintext, const DecryptOptions& options) const;

 private:
  Network StartNetwork() const { return {online_, random_, DeadlineAfter(timeout_)}; }
  Result<Session> FirstContact(const trust::Address& address, const Fingerprint& authority) const;
  Result<keyring::Trusted> Keep(const Bundle& bundle) const;
  Result<keyring::Unlocked> FetchAndUnlock(const Bundle& bundle, const envelope::Header& header,
                                           const DecryptOptions& options,
                                           std::optional<Error>& not_kept) const;

  keyring::Home& home_;
  const Online& online_;
  Random& random_;
  const Timeout timeout_;
};

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_AGENT_H_
