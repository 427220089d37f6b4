// gRPC 1.51 wants root certificates even for a connection that verifies none. Left to itself it
// loads the system's, and fails on a machine that has none.

#ifndef NOMEN_CLIENT_RPC_PLACEHOLDER_ANCHOR_H_
#define NOMEN_CLIENT_RPC_PLACEHOLDER_ANCHOR_H_

#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::rpc {

// A certificate in DER whose key is thrown away, so that it vouches for nothing.
Result<Bytes> NewPlaceholderAnchor();

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_PLACEHOLDER_ANCHOR_H_
