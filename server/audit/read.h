// Searching the audit log. It checks no MAC: verify.h does that.

#ifndef NOMEN_SERVER_AUDIT_READ_H_
#define NOMEN_SERVER_AUDIT_READ_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/audit/record.h"

namespace nomen::authority {
class Context;
}  // namespace nomen::authority

namespace nomen::audit {

// A record must meet every condition that is set.
struct Filter {
  bool Matches(const Record& record) const;

  std::string identity = {};
  Bytes device = {};
  std::vector<uint8_t> events = {};  // Any of these.
  std::optional<Time> since = {};
  std::optional<Time> before = {};
};

// The names that DescribeRecord gives. Fails with kInvalidInput, and lists them.
Result<uint8_t> EventNamed(std::string_view name);

// So many records are held in memory.
inline constexpr uint32_t kMaxLast = 100'000;

// Shows `visit` the matching records, oldest first, between transactions: all of them, or if `last`
// is not 0 the latest so many.
Status Read(authority::Context& context, const Filter& filter, uint32_t last,
            const std::function<Status(const Record&)>& visit, const Continue& go_on);

}  // namespace nomen::audit

#endif  // NOMEN_SERVER_AUDIT_READ_H_
