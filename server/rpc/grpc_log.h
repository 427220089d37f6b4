// gRPC's own messages, in the daemon's log.

#ifndef NOMEN_SERVER_RPC_GRPC_LOG_H_
#define NOMEN_SERVER_RPC_GRPC_LOG_H_

#include "server/authority/log.h"

namespace nomen::rpc {

// Any stranger can make gRPC complain, by failing a handshake, so only so many messages a minute
// are passed on. `log` must live as long as the process.
void RouteGrpcLog(authority::Log& log);

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_GRPC_LOG_H_
