// Token buckets, one for each key. Thread-safe.

#ifndef NOMEN_SERVER_AUTHORITY_RATE_LIMITER_H_
#define NOMEN_SERVER_AUTHORITY_RATE_LIMITER_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "nomen/period.h"

namespace nomen::authority {

// A key costs memory until its bucket is full again, so keys must not be of a stranger's choosing.
class RateLimiter {
 public:
  struct Limit {
    std::chrono::microseconds interval;  // In which a bucket gains one token. 0 means no limit.
    uint32_t burst;                      // How many it holds. 0 counts as 1.
  };

  // False if the bucket is empty.
  bool Take(std::string_view key, const Limit& limit, Time now);
  // Undoes a Take that succeeded.
  void GiveBack(std::string_view key, const Limit& limit);

  // Forgets the buckets that are full.
  void Sweep(Time now);
  size_t size() const;

 private:
  mutable std::mutex mutex_;
  // When each bucket will be full, which is all of its state.
  std::unordered_map<std::string, std::chrono::sys_time<std::chrono::microseconds>> full_at_;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_RATE_LIMITER_H_
