#include "server/rpc/sockets.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>

namespace nomen::rpc {
namespace {

constexpr const char* kSocketName = "admin.sock";

// 0, or the reason as an errno.
int TryToBind(const addrinfo& address) {
  const os::Descriptor probe(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  const int off = 0;
  // As gRPC will: past the connections of an earlier run, and with IPv4 included in [::].
  const bool bound = probe.valid() &&
                     setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
                     (address.ai_family != AF_INET6 ||
                      setsockopt(probe.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off)) == 0) &&
                     bind(probe.get(), address.ai_addr, address.ai_addrlen) == 0;
  return bound ? 0 : errno;
}

}  // namespace

Status CheckCanListen(const trust::Address& address) {
  const auto failure = [&](const std::string& reason) {
    return Error(Code::kFailed, "cannot listen on " + address.text() + ": " + reason,
                 "stop what uses it, or choose another place with --listen HOST:PORT");
  };
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_PASSIVE;
  // gRPC takes [::] for every interface, even on a machine without IPv6.
  const char* host = address.host() == "::" ? nullptr : address.host().c_str();
  addrinfo* found = nullptr;
  const int resolved = getaddrinfo(host, std::to_string(address.port()).c_str(), &hints, &found);
  if (resolved != 0) return failure(gai_strerror(resolved));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  bool any = false;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    const int reason = TryToBind(*each);
    any = any || reason == 0;
    if (reason != 0 && reason != EAFNOSUPPORT && reason != EADDRNOTAVAIL) {
      return failure(std::generic_category().message(reason));
    }
  }
  if (!any) return failure("this machine has no such address");
  return {};
}

Result<AdminSocket> AdminSocket::In(const os::Path& directory) {
  os::Descriptor opened(open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!opened.valid()) return os::SystemError("open", directory);
  return AdminSocket(std::move(opened), directory / kSocketName);
}

std::string AdminSocket::ShortPath() const {
  return "/proc/self/fd/" + std::to_string(directory_.get()) + "/" + kSocketName;
}

Result<os::Descriptor> AdminSocket::Connect(std::chrono::milliseconds patience) const {
  constexpr std::chrono::milliseconds kPause(20);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  ShortPath().copy(address.sun_path, sizeof(address.sun_path) - 1);
  while (true) {
    os::Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (connection.valid() &&
        connect(connection.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0) {
      return connection;
    }
    if (errno != ENOENT && errno != ECONNREFUSED && errno != EAGAIN) {
      return os::SystemError("connect to", path_);
    }
    if (std::chrono::steady_clock::now() >= deadline) {
      return Error(Code::kUnavailable, "no daemon is serving " + path_.parent_path().string(),
                   "start one with `nomend serve`");
    }
    std::this_thread::sleep_for(kPause);
  }
}

}  // namespace nomen::rpc
