// A served authority, and a caller that reaches it with generated stubs over TLS on loopback.

#ifndef NOMEN_TESTS_SERVER_GRPC_PEER_H_
#define NOMEN_TESTS_SERVER_GRPC_PEER_H_

#include <grpcpp/channel.h>
#include <grpcpp/support/channel_arguments.h>
#include <grpcpp/support/status.h>

#include <memory>
#include <string>

#include "server/rpc/server.h"
#include "tests/server/site.h"

namespace nomen::test {

// `body` is the reply's one field, if the call succeeded.
struct Answer {
  grpc::StatusCode code;
  std::string message;
  std::string body;
};

// EXPECT_TRUE(Is(answer, grpc::UNAUTHENTICATED, "part of the message")).
testing::AssertionResult Is(const Answer& answer, grpc::StatusCode code,
                            std::string_view part = {});

class Peer {
 public:
  // Trusts the bundle's anchors alone, and expects its TLS name.
  Peer(const trust::Address& address, const Bundle& trusted, grpc::ChannelArguments arguments = {});
  explicit Peer(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  Answer GetBundle() const;
  Answer Enroll(trust::SignedRequest request) const;
  Answer GetKeys(trust::SignedRequest request) const;

  // Any method, with one message each way. Here `body` is the whole reply.
  Answer Call(const std::string& method, const std::string& request) const;

  // "SERVING" or "NOT_SERVING", or else the failure.
  std::string Health(const std::string& service = "") const;

 private:
  std::shared_ptr<grpc::Channel> channel_;
};

// Its clock starts at the real time, by which gRPC's clients judge certificates.
class ServedSite : public testing::Test, protected Site {
 protected:
  ServedSite();

  void Serve(rpc::PoolSize pool = {.workers = 4, .queue = 16}, rpc::PeerLimits peers = {});
  std::string ThisWeek() const;

  Answer EnrolOverGrpc(const trust::Invite& invite, const falcon::PrivateKey& device);
  trust::PendingKeyRequest RequestFor(const falcon::PrivateKey& device, const trust::KeyName& name);
  Answer Ask(const falcon::PrivateKey& device, const trust::KeyName& name);
  Bytes KeyOverGrpc(const falcon::PrivateKey& device, const trust::KeyName& name);

  const trust::Address address_;
  std::unique_ptr<rpc::Server> server_;
  std::unique_ptr<Peer> peer_;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SERVER_GRPC_PEER_H_
