#include "client/rpc/documents.h"

#include "core/base/check.h"

namespace nomen::rpc {
namespace {

using keyring::Trusted;

// The document was not below the floor when it came, so if it is now, another process has stored a
// still newer one since.
Result<Trusted> UnlessOvertaken(Result<Trusted> outcome) {
  if (outcome.code() == Code::kInvalidInput) return Trusted::kUnchanged;
  return outcome;
}

}  // namespace

Result<Trusted> KeepBundle(const Session& session, keyring::Home& home) {
  return UnlessOvertaken(home.Trust(session.bundle()));
}

Result<Trusted> UpdateRevocations(Session& session, keyring::Home& home,
                                  std::optional<uint64_t> announced) {
  NOMEN_ASSIGN(const std::optional<RevocationList> floor,
               home.FindRevocationsFloor(session.bundle().fingerprint()));
  if (floor.has_value() && floor->serial() == announced) return Trusted::kUnchanged;
  NOMEN_ASSIGN(const RevocationList list, session.GetRevocations(floor));
  return UnlessOvertaken(home.Trust(list));
}

}  // namespace nomen::rpc
