// Which keys a fetch is for, and their way into the keyring.

#ifndef NOMEN_CLIENT_RPC_FETCH_KEYS_H_
#define NOMEN_CLIENT_RPC_FETCH_KEYS_H_

#include <vector>

#include "client/rpc/agent.h"

namespace nomen::rpc {

// Which of a name's keys to ask for.
struct KeyRange {
  Identity name;
  std::vector<Period> periods;
  uint32_t first_generation = 1;
};

// The present period by the authority's clock and each later one, as far as the standing allows.
// For the new holder of a name there may be none yet.
Result<KeyRange> OwnKeys(const Bundle& bundle, const trust::Standing& standing,
                         const Identity& own);

// The present period of each granted name whose grant has begun.
Result<std::vector<KeyRange>> GrantedKeys(const Bundle& bundle, const trust::Standing& standing);

// The present period, granted or not: the authority says best why not.
Result<KeyRange> KeysOfAnother(const Bundle& bundle, const trust::Standing& standing,
                               const Identity& name);

// Fetches what is not at hand of these keys, in every serving generation that has them: senders may
// still use an older one. Each request's keys are stored before the next. Gives a count a range.
Result<std::vector<KeyCount>> FetchKeys(Visit& visit, keyring::Home& home,
                                        std::vector<KeyRange> ranges);

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_FETCH_KEYS_H_
