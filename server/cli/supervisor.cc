// The notifications are those of sd_notify(3), which are single datagrams. Sending them from here
// keeps libsystemd and all that it loads away from the master key.

#include "server/cli/supervisor.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <ctime>
#include <system_error>

#include "core/base/printable.h"
#include "os/file.h"

namespace nomen::daemon_cli {
namespace {

// Sets errno on failure. A name that starts with @ is in the abstract namespace.
bool SendDatagram(const std::string& name, const std::string& text) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (name.size() >= sizeof(address.sun_path)) {
    errno = ENAMETOOLONG;
    return false;
  }
  name.copy(address.sun_path, name.size());
  if (name.starts_with('@')) address.sun_path[0] = '\0';
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size());
  const os::Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return sender.valid() && sendto(sender.get(), text.data(), text.size(), MSG_NOSIGNAL,
                                  reinterpret_cast<const sockaddr*>(&address), size) >= 0;
}

}  // namespace

Supervisor::Supervisor(authority::Log& log) : log_(log) {
  sigemptyset(&signals_);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  if (const char* name = std::getenv("NOTIFY_SOCKET")) socket_ = name;
}

Supervisor::Order Supervisor::Await(std::chrono::milliseconds longest) const {
  const timespec limit{.tv_sec = longest.count() / 1000,
                       .tv_nsec = longest.count() % 1000 * 1'000'000};
  const int signal = sigtimedwait(&signals_, nullptr, &limit);
  if (signal == SIGHUP) return Order::kReload;
  return signal == SIGTERM || signal == SIGINT ? Order::kStop : Order::kNone;
}

void Supervisor::Ready(std::string_view status) const {
  Notify("READY=1\nSTATUS=" + Printable(status));
}

void Supervisor::Reloading() const {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();  // CLOCK_MONOTONIC.
  Notify("RELOADING=1\nMONOTONIC_USEC=" + std::to_string(now / std::chrono::microseconds(1)));
}

void Supervisor::Stopping() const { Notify("STOPPING=1\nSTATUS=draining"); }

void Supervisor::Notify(const std::string& state) const {
  if (socket_.empty() || SendDatagram(socket_, state)) return;
  const std::string reason = std::generic_category().message(errno);
  log_.Warn("cannot notify the service manager", {{"socket", socket_}, {"reason", reason}});
}

}  // namespace nomen::daemon_cli
