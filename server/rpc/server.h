// Serves an authority: its public service, health and reflection over TLS, and its admin service
// on the Unix socket. Those are two gRPC servers, so no port can reach the admin service.

#ifndef NOMEN_SERVER_RPC_SERVER_H_
#define NOMEN_SERVER_RPC_SERVER_H_

#include <memory>

#include "core/trust/address.h"
#include "os/file.h"
#include "server/authority/authority.h"
#include "server/rpc/connections.h"
#include "server/rpc/worker_pool.h"

namespace nomen::rpc {

inline constexpr int kMaxRequestSize = 256 << 10;

struct ServerOptions {
  trust::Address listen;
  // The caller must hold it alone: a socket that is there is taken for a dead daemon's.
  os::Path state_directory;
  PoolSize pool = PoolSize::ForThisMachine();
  PeerLimits peers = {};
};

class Server {
 public:
  // The references must outlive it. Once the admin socket answers, so does the port.
  static Result<std::unique_ptr<Server>> Start(authority::Authority& authority,
                                               const os::Clock& clock, authority::Log& log,
                                               const ServerOptions& options);

  // Drains: new calls get UNAVAILABLE, and those already accepted are answered.
  virtual ~Server() = default;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_SERVER_H_
