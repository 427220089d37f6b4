// TLS for the daemon's port, with a certificate that renews itself.

#ifndef NOMEN_SERVER_RPC_CREDENTIALS_H_
#define NOMEN_SERVER_RPC_CREDENTIALS_H_

#include <chrono>
#include <memory>

#include "server/authority/authority.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace nomen::rpc {

inline constexpr std::chrono::days kRenewalAge(30);

// Each handshake first looks at the clock, and gets a new certificate if the last is kRenewalAge
// old or from the future. So none fails after a long sleep, and the key never touches a disk.
// They serve one port, and must outlive its server.
Result<std::shared_ptr<grpc::ServerCredentials>> RenewingCredentials(
    const authority::Authority& authority, const os::Clock& clock, authority::Log& log);

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_CREDENTIALS_H_
