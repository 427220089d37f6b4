// The life of a daemon: it is unsealed, serves and reloads, and then drains.

#ifndef NOMEN_SERVER_CLI_DAEMON_H_
#define NOMEN_SERVER_CLI_DAEMON_H_

#include <memory>
#include <optional>
#include <string>

#include "server/cli/context.h"
#include "server/cli/json_log.h"
#include "server/cli/monitor.h"
#include "server/cli/setup.h"
#include "server/cli/supervisor.h"

namespace nomen::daemon_cli {

class Daemon {
 public:
  // The references must outlive it.
  Daemon(const Context& context, const Supervisor& supervisor, Monitor& monitor, Setup setup);
  ~Daemon();

  // Returns once it has been told to stop, and has drained.
  Status Run(store::Store& store);

 private:
  // Leaves no authority if it was told to stop first.
  Status Unseal(store::Store& store);
  Status Listen();
  void Maintain();
  void Drain();

  void Reload();
  Status TakeUpFiles();
  void RefreshCertificate();
  void WarnOfCertificate();

  const Context& context_;
  const Supervisor& supervisor_;
  Monitor& monitor_;
  JsonLog& log_ = JsonLog::Get();
  const os::Clock& clock_ = os::SystemClock();

  const Setup first_;  // For what only a start reads.
  Setup setup_;
  std::string status_;  // For the supervisor.
  bool reload_ok_ = true;
  std::optional<std::string> certificate_fault_;
  Time certificate_read_ = clock_.Now();

  std::unique_ptr<authority::Authority> authority_;
  std::unique_ptr<rpc::Server> server_;
};

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_DAEMON_H_
