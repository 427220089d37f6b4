// The services of proto/nomen/v1. They only translate; every rule is in server/authority. What
// they are given must outlive them.

#ifndef NOMEN_SERVER_RPC_SERVICES_H_
#define NOMEN_SERVER_RPC_SERVICES_H_

#include <memory>
#include <string>

#include "server/authority/authority.h"
#include "server/rpc/desk.h"

namespace grpc {
class ServerBuilder;
class Service;
}  // namespace grpc

namespace nomen::rpc {

class AuthorityService {
 public:
  static std::unique_ptr<AuthorityService> AddTo(grpc::ServerBuilder& builder,
                                                 authority::Authority& authority, const Desk& desk);

  virtual ~AuthorityService() = default;

  // Once the server has started.
  virtual void Start() = 0;
  // Once the server has shut down or failed to start, and before it is destroyed.
  virtual void Stop() = 0;
};

// It has threads of its own, so that it answers while the pool is full.
std::unique_ptr<grpc::Service> NewAdminService(authority::Authority& authority,
                                               std::string listen_address);

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_SERVICES_H_
