// nomen.v1.CustodyService of an open daemon, which takes backups. A sealed one's is the Unsealer's.

#ifndef NOMEN_SERVER_RPC_CUSTODY_SERVICE_H_
#define NOMEN_SERVER_RPC_CUSTODY_SERVICE_H_

#include <memory>

#include "server/authority/authority.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace nomen::rpc {

// `authority` must outlive it.
std::unique_ptr<grpc::Service> NewCustodyService(authority::Authority& authority);

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_CUSTODY_SERVICE_H_
