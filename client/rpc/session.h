// The client's side of docs/formats/protocol.md. It checks all that it is sent, and stores nothing.

#ifndef NOMEN_CLIENT_RPC_SESSION_H_
#define NOMEN_CLIENT_RPC_SESSION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "client/rpc/connection.h"
#include "core/falcon/falcon.h"
#include "core/trust/enrolment.h"
#include "core/trust/history.h"
#include "core/trust/key_request.h"
#include "nomen/bundle.h"
#include "nomen/revocations.h"

namespace nomen::rpc {

// For one thread. Its bundle only ever moves forward. If no address will serve under that bundle's
// anchors, it goes back to first contact, once, in case the authority has changed them.
class Session {
 public:
  Session(const Network& network, const Bundle& bundle,
          const std::optional<trust::Address>& first = std::nullopt)
      : network_(network),
        bundle_(bundle),
        connection_(std::make_unique<Connection>(network, bundle, first)),
        anchors_serial_(bundle.serial()) {}

  // Learns the bundle from `address`, and then fetches it afresh under that bundle's anchors. It
  // takes none that is older than `floor`.
  static Result<Session> FirstContact(const Network& network, const trust::Address& address,
                                      const Fingerprint& fingerprint,
                                      const std::optional<Bundle>& floor);

  const Bundle& bundle() const { return bundle_; }
  const Network& network() const { return network_; }
  Status RefreshBundle();

  // It takes none that is older than `floor`.
  Result<RevocationList> GetRevocations(const std::optional<RevocationList>& floor);

  Result<trust::HistoryPage> GetHistory(ByteView cursor, const falcon::PrivateKey& device_key);

  // After these, bundle() is at least as new as the standing says.
  Result<trust::Standing> Enroll(const trust::PendingEnrolment& pending);
  Result<trust::KeyReply> GetKeys(trust::Wanted wanted, const falcon::PrivateKey& device_key);

 private:
  Result<Bytes> Call(Method method, trust::SignedRequest request,
                     const Connection::Check& check = {});
  bool LearnNewAnchors();
  Status Adopt(ByteView reply);
  Status CatchUp(const trust::Standing& standing);

  Network network_;
  Bundle bundle_;
  std::unique_ptr<Connection> connection_;
  uint64_t anchors_serial_;  // Of the bundle that the session began with.
  bool made_first_contact_ = false;
};

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_SESSION_H_
