// Counts failed authentications against the address that they came from. Nothing else counts, since
// a whole fleet may share one.

#ifndef NOMEN_SERVER_RPC_THROTTLE_H_
#define NOMEN_SERVER_RPC_THROTTLE_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "server/authority/log.h"

namespace nomen::rpc {

// `burst` at once, and `per_minute` from then on. A rate of 0 means no limit.
struct FailureRate {
  uint32_t per_minute = 0;
  uint32_t burst = 1;

  bool operator==(const FailureRate&) const = default;
};

// A host is an IP address without brackets. All of an IPv6 /64 count as one. Thread-safe.
class Throttle {
 public:
  using Clock = std::chrono::steady_clock;

  // While this many have recent failures, all others share one allowance.
  static constexpr size_t kMaxHosts = 16384;

  explicit Throttle(authority::Log& log) : log_(log) {}

  // A change of rate forgets the failures so far.
  void SetRate(FailureRate rate);

  void NoteFailure(std::string_view host, Clock::time_point now);
  bool IsOver(std::string_view host, Clock::time_point now) const;

  // Drops the hosts whose failures are paid off. Call it every second or so.
  void Forget(Clock::time_point now);

 private:
  // Each failure takes one interval to pay off.
  struct Debt {
    Clock::time_point paid_at;
    bool reported = false;
  };

  Clock::duration interval() const;
  std::string KeyOf(std::string network) const;
  bool IsOver(const Debt& debt, Clock::time_point now) const;

  authority::Log& log_;
  mutable std::mutex mutex_;
  FailureRate rate_;
  std::map<std::string, Debt> debts_;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_THROTTLE_H_
