// The services of proto/nomen/v1. They only translate; every rule is in server/authority. What
// they are given must outlive them.

#ifndef NOMEN_SERVER_RPC_SERVICES_H_
#define NOMEN_SERVER_RPC_SERVICES_H_

#include <memory>
#include <string>

#include "server/authority/authority.h"
#include "server/rpc/worker_pool.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace nomen::rpc {

std::unique_ptr<grpc::Service> NewAuthorityService(authority::Authority& authority,
                                                   WorkerPool& pool);

// It has threads of its own, so that it answers while the pool is full.
std::unique_ptr<grpc::Service> NewAdminService(authority::Authority& authority,
                                               std::string listen_address);

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_SERVICES_H_
