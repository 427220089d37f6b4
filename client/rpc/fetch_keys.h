// Which keys a fetch is for, and their way into the keyring.

#ifndef NOMEN_CLIENT_RPC_FETCH_KEYS_H_
#define NOMEN_CLIENT_RPC_FETCH_KEYS_H_

#include <vector>

#include "client/rpc/agent.h"

namespace nomen::rpc {

// Which of a name's keys to ask for.
struct KeyRange {
  std::vector<Period> periods;
  uint32_t first_generation = 1;
};

// Of the device's own identity: the present period by the authority's clock and each later one, as
// far as the standing allows. For the new holder of a name there may be none yet.
Result<KeyRange> PermittedKeys(const Bundle& bundle, const trust::Standing& standing);

// Fetches what is not at hand of `name`'s keys in this range, in every serving generation that has
// them: senders may still use an older one. Each request's keys are stored before the next.
Result<Fetched> FetchKeys(Session& session, keyring::Home& home,
                          const falcon::PrivateKey& device_key, const Identity& name,
                          KeyRange range);

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_FETCH_KEYS_H_
