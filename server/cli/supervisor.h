// The daemon and whatever runs it: signals come in, and systemd is told what it is doing.

#ifndef NOMEN_SERVER_CLI_SUPERVISOR_H_
#define NOMEN_SERVER_CLI_SUPERVISOR_H_

#include <chrono>
#include <csignal>
#include <string>
#include <string_view>

#include "server/authority/log.h"

namespace nomen::daemon_cli {

class Supervisor {
 public:
  enum class Order { kNone, kReload, kStop };

  // No other thread may have been started: they inherit the mask, so signals reach only Await.
  explicit Supervisor(authority::Log& log);

  Order Await(std::chrono::milliseconds longest) const;

  // These do nothing unless $NOTIFY_SOCKET is set. `status` is one line for `systemctl status`.
  void Ready(std::string_view status) const;
  void Reloading() const;  // Ready must follow.
  void Stopping() const;

 private:
  void Notify(const std::string& state) const;

  authority::Log& log_;
  sigset_t signals_{};
  std::string socket_;
};

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_SUPERVISOR_H_
