// The pages of the monitoring port: /metrics, /healthz and /readyz (docs/monitoring.md).

#ifndef NOMEN_SERVER_CLI_MONITOR_H_
#define NOMEN_SERVER_CLI_MONITOR_H_

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "server/authority/authority.h"
#include "server/cli/json_log.h"
#include "server/metrics/exposition.h"
#include "server/metrics/http_port.h"
#include "server/rpc/server.h"

namespace nomen::daemon_cli {

// No page waits for the store. Thread-safe.
class Monitor {
 public:
  enum class Phase { kStarting, kSealed, kServing, kDraining };

  // `constants` has the version, the SIMD target and the time of the start.
  Monitor(metrics::Reading constants, const JsonLog& log);

  // They are valid while this lives.
  metrics::HttpPort::Pages Pages();

  void Enter(Phase phase) { phase_ = phase; }
  void SetReloadOk(bool ok) { reload_ok_ = ok; }

  // Either may be null. Once this returns, no page uses the earlier ones.
  void Watch(authority::Authority* authority, rpc::Server* server);

 private:
  metrics::Reply Metrics();
  metrics::Reply Readiness();
  std::optional<std::string> Obstacle() const;

  const metrics::Reading constants_;
  const JsonLog& log_;
  std::atomic<Phase> phase_ = Phase::kStarting;
  std::atomic<bool> reload_ok_ = true;

  std::mutex mutex_;
  authority::Authority* authority_ = nullptr;
  rpc::Server* server_ = nullptr;
};

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_MONITOR_H_
