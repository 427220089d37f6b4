// The Unix socket of the admin service, in the state directory.

#ifndef NOMEN_SERVER_RPC_ADMIN_SOCKET_H_
#define NOMEN_SERVER_RPC_ADMIN_SOCKET_H_

#include <chrono>
#include <string>
#include <utility>

#include "os/file.h"

namespace nomen::rpc {

class AdminSocket {
 public:
  static Result<AdminSocket> In(const os::Path& directory);

  // For messages.
  const os::Path& path() const { return path_; }

  // A name for it that fits a socket address however long path() is. Valid while this lives.
  std::string ShortPath() const;

  // Waits up to `patience` for a daemon to listen, then fails with kUnavailable.
  Result<os::Descriptor> Connect(std::chrono::milliseconds patience) const;

 private:
  AdminSocket(os::Descriptor directory, os::Path path)
      : directory_(std::move(directory)), path_(std::move(path)) {}

  os::Descriptor directory_;
  os::Path path_;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_ADMIN_SOCKET_H_
