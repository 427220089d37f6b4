// Decides which calls to the authority's service get a worker, and keeps count of them.

#ifndef NOMEN_SERVER_RPC_DESK_H_
#define NOMEN_SERVER_RPC_DESK_H_

#include <cstddef>
#include <functional>
#include <string_view>

#include "server/metrics/traffic.h"
#include "server/rpc/connections.h"
#include "server/rpc/throttle.h"
#include "server/rpc/worker_pool.h"

namespace nomen::rpc {

// A peer is as gRPC names it. Thread-safe.
struct Desk {
  // Never waits. While an address is over its allowance of failures, its connections that have
  // failed are turned away. Its others may be a fleet's behind the same router, so they are served
  // as long as that leaves room for everyone else.
  Status Admit(std::string_view peer, size_t bytes, std::function<void()> work) const;

  // Takes the answer to a call that was admitted.
  void Note(std::string_view peer, metrics::Method method, Code answer) const;

  WorkerPool& pool;
  Connections& connections;
  Throttle& throttle;
  metrics::Traffic& traffic;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_DESK_H_
