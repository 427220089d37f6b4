// Enrolled devices, and rounds of their requests.
//
// A round signs all of its requests first and checks all of the replies last. Only the calls in
// between are timed, so that the devices' own cryptography takes no processor from the daemon.

#ifndef NOMEN_PROFILING_LOAD_FLEET_H_
#define NOMEN_PROFILING_LOAD_FLEET_H_

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "client/rpc/connection.h"
#include "core/trust/key_request.h"
#include "profiling/load/daemon.h"
#include "profiling/load/options.h"

namespace nomen::load {

struct Round {
  std::chrono::nanoseconds wall{};
  std::chrono::nanoseconds daemon_cpu{};
  std::vector<std::chrono::nanoseconds> latencies;  // Ascending.
};

// For one thread.
class Fleet {
 public:
  // Fails with kInvalidInput unless the authority is on loopback alone.
  static Result<Fleet> Enrol(const Daemon& daemon, const Options& options);

  // No request repeats a key that an earlier one asked for.
  Result<Round> RunRound();

 private:
  struct Device {
    Identity identity;
    falcon::PrivateKey key;
    Period first_period;
  };

  Fleet(Daemon daemon, Options options, Bundle bundle);

  Result<Device> EnrolDevice(rpc::Connection& connection) const;
  Result<trust::PendingKeyRequest> SignRequest(uint32_t number) const;
  Status CheckReply(uint32_t number, const trust::PendingKeyRequest& request, ByteView reply) const;
  const Device& DeviceOf(uint32_t number) const { return *devices_[number % devices_.size()]; }
  rpc::Connection Connect() const { return {network_, bundle_, std::nullopt}; }

  // Shares out the indices below `count` among one thread for each connection, and stops at the
  // first failure.
  Status ForEach(uint32_t count, const std::function<Status(uint32_t, rpc::Connection&)>& task);

  Daemon daemon_;
  Options options_;
  Bundle bundle_;
  rpc::Network network_;
  std::vector<rpc::Connection> connections_;
  std::vector<std::optional<Device>> devices_;
  uint32_t requests_made_ = 0;
};

}  // namespace nomen::load

#endif  // NOMEN_PROFILING_LOAD_FLEET_H_
