// What is wrong with this daemon, as far as it has seen. It describes the process, and no rule
// depends on it.

#ifndef NOMEN_SERVER_AUTHORITY_HEALTH_H_
#define NOMEN_SERVER_AUTHORITY_HEALTH_H_

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/authority/log.h"

namespace nomen::authority {

struct Condition {
  // Why the store cannot be used, and so no key can leave. It ends with the next commit.
  std::optional<std::string> store_fault;
  // Signs of tampering or of a faulty computation, oldest first. They last as long as the process.
  std::vector<std::string> alarms;

  bool can_issue() const { return !store_fault; }
  bool healthy() const { return can_issue() && alarms.empty(); }
};

// Logs each change once. Thread-safe.
class Health {
 public:
  // The log has the earlier ones.
  static constexpr size_t kMaxAlarms = 16;

  // Must not call back into this object.
  using Observer = std::function<void(const Condition&)>;

  explicit Health(Log& log) : log_(log) {}

  Condition condition() const;

  // Calls `observer` now and at every change, until it is replaced. It may be null.
  void Observe(Observer observer);

  void StoreFailed(const std::string& reason);
  void StoreCommitted();
  void RaiseAlarm(const std::string& what);

 private:
  void Notify() const;

  Log& log_;
  mutable std::mutex mutex_;
  Condition condition_;
  Observer observer_;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_HEALTH_H_
