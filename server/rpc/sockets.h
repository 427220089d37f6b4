// The two places where the daemon listens.

#ifndef NOMEN_SERVER_RPC_SOCKETS_H_
#define NOMEN_SERVER_RPC_SOCKETS_H_

#include <chrono>
#include <string>
#include <utility>

#include "core/trust/address.h"
#include "os/file.h"

namespace nomen::rpc {

// Says why `address` cannot be listened on. gRPC gives no reason, and is content with half of a
// name's addresses even if another program has the rest.
Status CheckCanListen(const trust::Address& address);

// The Unix socket of the admin service, in the state directory.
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

#endif  // NOMEN_SERVER_RPC_SOCKETS_H_
