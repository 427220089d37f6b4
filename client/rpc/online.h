// All that a client needs of gRPC, protobuf, NTL and GMP. Loading those costs more than encrypting
// a small file, so `nomen` keeps them in a module that it opens only when a command goes online.

#ifndef NOMEN_CLIENT_RPC_ONLINE_H_
#define NOMEN_CLIENT_RPC_ONLINE_H_

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/secret.h"
#include "core/symmetric/random.h"
#include "core/trust/address.h"
#include "core/trust/exchange.h"
#include "nomen/parameters.h"
#include "nomen/result.h"

namespace nomen::rpc {

using Deadline = std::chrono::steady_clock::time_point;

// The calls of authority.proto. Each gives one `bytes` field.
enum class Method { kGetBundle, kEnroll, kGetKeys };

// What the server's certificate must chain to, and the name that it must hold.
struct TlsTrust {
  std::span<const Bytes> anchors;  // In DER.
  std::string_view name;
};

class Channel {
 public:
  virtual ~Channel() = default;

  // One try. kGetBundle takes an empty request.
  virtual Result<Bytes> Call(Method method, trust::SignedRequest request, Deadline deadline) = 0;

  // Whether the last call failed for want of a connection. gRPC reports only the last failure among
  // a host's IP addresses, so a failed handshake cannot be told from the other causes.
  virtual bool FailedToConnect() const = 0;
};

// Thread-safe.
class Online {
 public:
  virtual ~Online() = default;

  // Connects on the first call. With no `tls` the server is not verified, and kGetBundle is the
  // only call that may be made.
  virtual Result<std::unique_ptr<Channel>> Open(const trust::Address& address,
                                                const std::optional<TlsTrust>& tls) const = 0;

  // As falcon::PrivateKey::Parse takes it.
  virtual Result<SecretBytes> NewDeviceKey(ParameterSet set, Random& random) const = 0;
};

// The real one, for programs that link those libraries.
const Online& LinkedOnline();

}  // namespace nomen::rpc

// The module's one export: its LinkedOnline, or null unless `version` is its own. C++ types cross
// this boundary, so the module and the program must come from one build.
extern "C" [[gnu::visibility("default")]] const nomen::rpc::Online* NomenOnline(
    const char* version);

#endif  // NOMEN_CLIENT_RPC_ONLINE_H_
