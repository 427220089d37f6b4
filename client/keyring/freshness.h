// Whether an authority's documents are past the time by which they should have been refreshed.

#ifndef NOMEN_CLIENT_KEYRING_FRESHNESS_H_
#define NOMEN_CLIENT_KEYRING_FRESHNESS_H_

#include <optional>

#include "nomen/bundle.h"
#include "nomen/result.h"
#include "nomen/revocations.h"

namespace nomen::keyring {

// A warning for the user, or nothing if the bundle, or the list, is fresh.
std::optional<Error> Staleness(const Bundle& bundle);
std::optional<Error> Staleness(const Bundle& bundle, const RevocationList& list);

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_FRESHNESS_H_
