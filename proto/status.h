// Errors as they cross gRPC, by the table in docs/formats/protocol.md.

#ifndef NOMEN_PROTO_STATUS_H_
#define NOMEN_PROTO_STATUS_H_

#include "nomen/result.h"

namespace grpc {
class Status;
}  // namespace grpc

namespace nomen {

// The hint travels in the status's details.
grpc::Status ToGrpcStatus(const Error& error);
grpc::Status ToGrpcStatus(const Status& status);

// Takes a failure, from the peer or from gRPC itself. Its texts come out short and printable. A
// missed deadline and a cancelled call are kUnavailable, and what the table lacks is kFailed.
Error FromGrpcStatus(const grpc::Status& status);

}  // namespace nomen

#endif  // NOMEN_PROTO_STATUS_H_
