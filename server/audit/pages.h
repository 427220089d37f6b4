// Reads the log a page at a time, so that no transaction waits for a slow reader.

#ifndef NOMEN_SERVER_AUDIT_PAGES_H_
#define NOMEN_SERVER_AUDIT_PAGES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "server/audit/record.h"
#include "server/store/store.h"

namespace nomen::authority {
class Context;
}  // namespace nomen::authority

namespace nomen::audit {

using Query = store::Query<store::AuditRow>;

inline constexpr size_t kPageSize = 1024;

// The chains that have records or a checkpoint.
Result<std::vector<uint64_t>> ListChains(authority::Context& context);

Query WholeChain(uint64_t chain);

class Pages {
 public:
  explicit Pages(Query query) : query_(std::move(query)) {}

  // After a short page, so that a log that keeps growing still ends.
  bool done() const { return done_; }
  Result<std::vector<Record>> Next(store::Reader& reader);

 private:
  Query query_;
  bool done_ = false;
};

}  // namespace nomen::audit

#endif  // NOMEN_SERVER_AUDIT_PAGES_H_
