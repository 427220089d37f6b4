// The daemon under load, as its administrator and the kernel see it.

#ifndef NOMEN_PROFILING_LOAD_DAEMON_H_
#define NOMEN_PROFILING_LOAD_DAEMON_H_

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <memory>

#include "core/trust/invite.h"
#include "os/file.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace nomen::load {

// Thread-safe.
class Daemon {
 public:
  // Through the admin socket in its state directory.
  static Result<Daemon> Find(const os::Path& directory);

  Result<Bundle> GetBundle() const;
  Result<trust::Invite> Invite(const Identity& identity, uint32_t prefetch) const;
  Result<uint64_t> KeysInLedger() const;

  // In user and kernel mode, over all of its threads, since it started.
  Result<std::chrono::nanoseconds> CpuTime() const;
  Result<uint64_t> PeakResidentBytes() const;

 private:
  Daemon(std::shared_ptr<grpc::Channel> channel, pid_t pid)
      : channel_(std::move(channel)), pid_(pid) {}

  std::shared_ptr<grpc::Channel> channel_;
  pid_t pid_;
};

}  // namespace nomen::load

#endif  // NOMEN_PROFILING_LOAD_DAEMON_H_
