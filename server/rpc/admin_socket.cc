#include "server/rpc/admin_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <thread>

#include "core/base/check.h"

namespace nomen::rpc {
namespace {

constexpr const char* kSocketName = "admin.sock";

}  // namespace

Result<AdminSocket> AdminSocket::In(const os::Path& directory) {
  // Whoever can write there could put a socket of their own in its place.
  NOMEN_TRY(os::CheckPrivateDirectory(directory, os::Owner::kAnyoneForRoot));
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
