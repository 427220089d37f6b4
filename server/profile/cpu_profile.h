// CPU profiles of this process, by gperftools. Its library is loaded for the first profile, so a
// daemon that is never profiled neither needs it nor has it next to the master key.

#ifndef NOMEN_SERVER_PROFILE_CPU_PROFILE_H_
#define NOMEN_SERVER_PROFILE_CPU_PROFILE_H_

#include <chrono>
#include <functional>

#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::profile {

inline constexpr std::chrono::minutes kMaxDuration(5);

// Samples every thread for `duration`, and gives what pprof reads, with code addresses only.
// `permit` is asked last before sampling starts, and its error is returned. Thread-safe. Fails with
//   kInvalidInput  for a duration under a second or over kMaxDuration
//   kOverloaded    while another profile is being taken
//   kUnavailable   soon after `abandoned` says so
//   kFailed        if the library is not installed
Result<Bytes> TakeCpuProfile(std::chrono::seconds duration, const std::function<Status()>& permit,
                             const std::function<bool()>& abandoned);

}  // namespace nomen::profile

#endif  // NOMEN_SERVER_PROFILE_CPU_PROFILE_H_
