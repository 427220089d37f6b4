// The way of an authority's signed documents from a session into a keyring.

#ifndef NOMEN_CLIENT_RPC_DOCUMENTS_H_
#define NOMEN_CLIENT_RPC_DOCUMENTS_H_

#include <cstdint>
#include <optional>

#include "client/keyring/home.h"
#include "client/rpc/session.h"

namespace nomen::rpc {

Result<keyring::Trusted> KeepBundle(const Session& session, keyring::Home& home);

// Fetches the revocation list and keeps it, unless the one at hand has the serial that a standing
// has `announced`. Keep the bundle first.
Result<keyring::Trusted> UpdateRevocations(Session& session, keyring::Home& home,
                                           std::optional<uint64_t> announced = std::nullopt);

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_DOCUMENTS_H_
