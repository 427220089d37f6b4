// Who is calling an administrative service.

#ifndef NOMEN_SERVER_RPC_CALLER_H_
#define NOMEN_SERVER_RPC_CALLER_H_

#include <grpcpp/security/auth_context.h>
#include <grpcpp/server_context.h>

#include <string>

namespace nomen::rpc {

// The gate of the admin port gives a connection this property before it lets a call through.
inline constexpr const char* kAdministratorProperty = "nomen_administrator";

// For the audit log: "certificate:" and the listed name, or "local" on the Unix socket.
inline std::string CallerName(const grpc::ServerContext& call) {
  const auto connection = call.auth_context();
  if (!connection) return "local";
  const auto names = connection->FindPropertyValues(kAdministratorProperty);
  if (names.empty()) return "local";
  return "certificate:" + std::string(names.front().data(), names.front().size());
}

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_CALLER_H_
