#include "server/authority/rate_limiter.h"

#include <algorithm>

namespace nomen::authority {

bool RateLimiter::Take(std::string_view key, const Limit& limit, Time now) {
  if (limit.interval.count() == 0) return true;
  const auto empty = now + limit.interval * std::max(limit.burst, 1U);
  const std::lock_guard lock(mutex_);
  auto& full_at = full_at_.try_emplace(std::string(key), now).first->second;
  // The upper bound matters when the clock is put back, or the limit is lowered.
  full_at = std::clamp<decltype(empty)>(full_at, now, empty);
  if (full_at + limit.interval > empty) return false;
  full_at += limit.interval;
  return true;
}

void RateLimiter::GiveBack(std::string_view key, const Limit& limit) {
  const std::lock_guard lock(mutex_);
  const auto bucket = full_at_.find(std::string(key));
  if (bucket != full_at_.end()) bucket->second -= limit.interval;
}

void RateLimiter::Sweep(Time now) {
  const std::lock_guard lock(mutex_);
  std::erase_if(full_at_, [&](const auto& bucket) { return bucket.second <= now; });
}

size_t RateLimiter::size() const {
  const std::lock_guard lock(mutex_);
  return full_at_.size();
}

}  // namespace nomen::authority
