#include "server/metrics/traffic.h"

#include <algorithm>

namespace nomen::metrics {

void Traffic::Count(Method method, size_t status) {
  ++methods.at(static_cast<size_t>(method)).statuses.at(status);
}

void Traffic::Observe(Method method, std::chrono::steady_clock::duration taken) {
  OfMethod& counts = methods.at(static_cast<size_t>(method));
  const double seconds = std::chrono::duration<double>(taken).count();
  const auto bucket = std::ranges::lower_bound(kBucketSeconds, seconds) - kBucketSeconds.begin();
  ++counts.buckets.at(static_cast<size_t>(bucket));
  counts.microseconds += static_cast<uint64_t>(taken / std::chrono::microseconds(1));
}

}  // namespace nomen::metrics
