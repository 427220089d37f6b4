// Which keys a fetch is for, and their way into the keyring.

#ifndef NOMEN_CLIENT_RPC_FETCH_KEYS_H_
#define NOMEN_CLIENT_RPC_FETCH_KEYS_H_

#include <vector>

#include "client/rpc/agent.h"

namespace nomen::rpc {

// The present period by the authority's clock, and each later one that the standing allows.
Result<std::vector<Period>> PermittedPeriods(const trust::Standing& standing);

// Fetches what is not at hand of `name`'s keys for these periods, in every serving generation that
// has them: senders may still use an older one. Each request's keys are stored before the next.
Result<Fetched> FetchKeys(Session& session, keyring::Home& home,
                          const falcon::PrivateKey& device_key, const Identity& name,
                          std::vector<Period> periods);

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_FETCH_KEYS_H_
