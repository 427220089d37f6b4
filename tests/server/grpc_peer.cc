#include "tests/server/grpc_peer.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <openssl/pem.h>

#include "core/trust/bundle_contents.h"
#include "nomen/v1/authority.grpc.pb.h"
#include "tests/support/process.h"

namespace nomen::test {
namespace {

using Stub = v1::AuthorityService::Stub;

std::string PemOf(ByteView der) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio(out.get(), "CERTIFICATE", "", der.data(), static_cast<long>(der.size()));
  BUF_MEM* written = nullptr;
  BIO_ctrl(out.get(), BIO_C_GET_BUF_MEM_PTR, 0, static_cast<void*>(&written));
  return {written->data, written->length};
}

template <typename Request, typename Response>
Answer Exchange(const std::shared_ptr<grpc::Channel>& channel,
                grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                trust::SignedRequest signed_request) {
  Request request;
  request.set_body(std::string(AsText(signed_request.body)));
  request.set_signature(std::string(AsText(signed_request.signature)));
  grpc::ClientContext context;
  Response response;
  const grpc::Status status = (Stub(channel).*method)(&context, request, &response);
  return {status.error_code(), status.error_message(), response.sealed_reply()};
}

}  // namespace

testing::AssertionResult Is(const Answer& answer, grpc::StatusCode code, std::string_view part) {
  if (answer.code == code && answer.message.find(part) != std::string::npos &&
      answer.body.empty() == (code != grpc::OK)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << answer.code << ": " << answer.message;
}

Peer::Peer(const trust::Address& address, const Bundle& trusted, grpc::ChannelArguments arguments) {
  grpc::SslCredentialsOptions tls;
  tls.pem_root_certs = PemOf(trusted.contents().tls_anchors.at(0));
  arguments.SetSslTargetNameOverride(trusted.contents().tls_name);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  channel_ = grpc::CreateCustomChannel(
      (address.text().starts_with('[') ? "ipv6:" : "ipv4:") + address.text(),
      grpc::SslCredentials(tls), arguments);
}

Answer Peer::GetBundle() const {
  grpc::ClientContext context;
  v1::GetBundleResponse response;
  const grpc::Status status = Stub(channel_).GetBundle(&context, {}, &response);
  return {status.error_code(), status.error_message(), response.bundle()};
}

Answer Peer::Enroll(trust::SignedRequest request) const {
  return Exchange(channel_, &Stub::Enroll, request);
}

Answer Peer::GetKeys(trust::SignedRequest request) const {
  return Exchange(channel_, &Stub::GetKeys, request);
}

Answer Peer::Call(const std::string& method, const std::string& request) const {
  const grpc::Slice slice(request);
  const grpc::ByteBuffer sent(&slice, 1);
  grpc::ByteBuffer received;
  grpc::ClientContext context;
  grpc::CompletionQueue queue;
  grpc::Status status;
  const auto call = grpc::GenericStub(channel_).PrepareUnaryCall(&context, method, sent, &queue);
  call->StartCall();
  call->Finish(&received, &status, nullptr);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  grpc::Slice reply;
  if (status.ok()) status = received.DumpToSingleSlice(&reply);
  return {status.error_code(), status.error_message(), {reply.begin(), reply.end()}};
}

std::string Peer::Health(const std::string& service) const {
  // Each message is one field, numbered 1: the service's name, and then its state.
  const Answer answer = Call("/grpc.health.v1.Health/Check",
                             std::string{'\x0a', static_cast<char>(service.size())} + service);
  if (answer.body == "\x08\x01") return "SERVING";
  return answer.body == "\x08\x02" ? "NOT_SERVING" : "failed: " + answer.message;
}

ServedSite::ServedSite()
    : Site("served", os::SystemClock().Now()),
      address_(Must(trust::Address::Parse("127.0.0.1:" + std::to_string(FreePort())))) {
  Serve();
}

void ServedSite::Serve(rpc::PoolSize pool, rpc::PeerLimits peers) {
  peer_.reset();
  server_.reset();
  Must(Restart());
  server_ =
      Must(rpc::Server::Start(authority(), clock, log, {address_, directory.path(), pool, peers}));
  peer_ = std::make_unique<Peer>(address_, bundle());
}

std::string ServedSite::ThisWeek() const {
  return Must(Period::Containing(clock.Now(), PeriodLength::kWeek)).text();
}

Answer ServedSite::EnrolOverGrpc(const trust::Invite& invite, const falcon::PrivateKey& device) {
  return peer_->Enroll(
      Must(trust::PendingEnrolment::ByInvite(bundle(), invite, device, random)).request());
}

trust::PendingKeyRequest ServedSite::RequestFor(const falcon::PrivateKey& device,
                                                const trust::KeyName& name) {
  return Must(trust::PendingKeyRequest::Sign(bundle(), {.keys = {name}}, device, random));
}

Answer ServedSite::Ask(const falcon::PrivateKey& device, const trust::KeyName& name) {
  return peer_->GetKeys(RequestFor(device, name).request());
}

Bytes ServedSite::KeyOverGrpc(const falcon::PrivateKey& device, const trust::KeyName& name) {
  const trust::PendingKeyRequest pending = RequestFor(device, name);
  const Answer answer = peer_->GetKeys(pending.request());
  EXPECT_TRUE(Is(answer, grpc::OK));
  return OnlyKey(Must(pending.OpenReply(AsBytes(answer.body))));
}

}  // namespace nomen::test
