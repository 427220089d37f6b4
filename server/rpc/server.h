// Serves an authority: its public service over TLS, and its administrative ones on the Unix socket
// and perhaps on a port of their own.

#ifndef NOMEN_SERVER_RPC_SERVER_H_
#define NOMEN_SERVER_RPC_SERVER_H_

#include <memory>
#include <optional>

#include "core/trust/address.h"
#include "os/file.h"
#include "server/authority/authority.h"
#include "server/metrics/exposition.h"
#include "server/rpc/connections.h"
#include "server/rpc/credentials.h"
#include "server/rpc/ports.h"
#include "server/rpc/throttle.h"
#include "server/rpc/worker_pool.h"

namespace nomen::rpc {

class Unsealer;

// What may change while it serves.
struct LiveOptions {
  TlsSettings tls = {};
  FailureRate failures = {};
};

struct ServerOptions {
  trust::Address listen;
  // The caller must hold it alone: a socket that is there is taken for a dead daemon's.
  os::Path state_directory;
  PoolSize pool = PoolSize::ForThisMachine();
  PeerLimits peers = {};
  LiveOptions live = {};
  std::optional<trust::Address> admin_listen = {};  // It needs live.tls.administrators.
};

// Thread-safe.
class Server {
 public:
  // The references must outlive it. Once the admin socket answers, so do the ports.
  static Result<std::unique_ptr<Server>> Start(authority::Authority& authority,
                                               const os::Clock& clock, authority::Log& log,
                                               const ServerOptions& options);

  // Drains: new calls get UNAVAILABLE, and those already accepted are answered.
  virtual ~Server() = default;

  virtual void Reconfigure(LiveOptions options) = 0;

  // Call it every second or so. It keeps the certificate true to the bundle's addresses, which
  // another replica may change.
  virtual void Maintain() = 0;

  // Health says NOT_SERVING from now on, while calls are still served.
  virtual void AnnounceStop() = 0;

  virtual const metrics::Traffic& traffic() const = 0;
  // Fills in the queue and the certificates.
  virtual void Describe(metrics::Reading& reading) = 0;
};

// The admin socket of a daemon that waits to be unsealed. Any call but the unsealer's gets
// UNIMPLEMENTED.
class SealedSocket {
 public:
  // `unsealer` must outlive it.
  static Result<std::unique_ptr<SealedSocket>> Open(const os::Path& state_directory,
                                                    Unsealer& unsealer);

  // Lets the calls under way end.
  virtual ~SealedSocket() = default;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_SERVER_H_
