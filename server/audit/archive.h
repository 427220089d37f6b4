// Moves old records out of the store, in two steps. Nothing is removed until the caller has made
// what Export gave it durable, and asks for Prune.

#ifndef NOMEN_SERVER_AUDIT_ARCHIVE_H_
#define NOMEN_SERVER_AUDIT_ARCHIVE_H_

#include <cstdint>
#include <functional>
#include <span>

#include "server/audit/record.h"
#include "server/authority/audit.h"

namespace nomen::authority {
class Context;
}  // namespace nomen::authority

namespace nomen::audit {

// Shows `visit` each chain's records up to its first that is not from before `before`. It checks
// them as it goes: a checkpoint would hide a break, so one is kRefused unless `even_if_broken`.
Status Export(authority::Context& context, Time before, bool even_if_broken,
              const std::function<Status(const Entry&)>& visit, const Continue& go_on);

// Replaces each chain's records up to its head by a checkpoint, in several transactions, and
// records that first. Gives how many went. It may be repeated. Fails with kInvalidInput, and
// changes nothing, if a head is not in the log.
Result<uint64_t> Prune(authority::Context& context, const authority::Actor& by,
                       std::span<const Head> heads);

}  // namespace nomen::audit

#endif  // NOMEN_SERVER_AUDIT_ARCHIVE_H_
