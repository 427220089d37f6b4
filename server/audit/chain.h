// Follows one chain of the audit log, and finds where it breaks.

#ifndef NOMEN_SERVER_AUDIT_CHAIN_H_
#define NOMEN_SERVER_AUDIT_CHAIN_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "server/audit/record.h"

namespace nomen::authority {
class Context;
class Vault;
}  // namespace nomen::authority

namespace nomen::audit {

// What is wrong with `record` as the one after `place`, if anything. It moves `place` on even so,
// and a fault therefore does not spoil the records after it.
std::optional<std::string> Follow(const authority::Vault& vault, Head& place, const Record& record);

// These run between transactions. An error from any ends the walk.
struct Walker {
  // The place before the records that follow. It comes first, and again if the records after the
  // last one shown were archived meanwhile.
  std::function<Status(const Head&)> start;
  // Gives false to end the walk there.
  std::function<Result<bool>(const Record&, const std::optional<std::string>& fault)> record;
  std::function<Status(const std::string&)> bad_checkpoint;
  Continue go_on;
};

// Walks what the store holds of a chain, from its checkpoint or its beginning.
Status Walk(authority::Context& context, uint64_t chain, const Walker& walker);

}  // namespace nomen::audit

#endif  // NOMEN_SERVER_AUDIT_CHAIN_H_
