// `nomen` against a server on loopback, with real gRPC and TLS, that does what `nomend` does not.

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <atomic>
#include <chrono>
#include <memory>

#include "core/trust/bundle_contents.h"
#include "core/trust/revocation_contents.h"
#include "nomen/v1/authority.pb.h"
#include "os/clock.h"
#include "server/tls/certificates.h"
#include "tests/cli/shell.h"
#include "tests/support/authority_keys.h"
#include "tests/support/results.h"

namespace nomen::test {
namespace {

using testing::HasSubstr;

constexpr size_t kMiB = size_t{1} << 20;

// Gives one reply to every call but that for the revocation list, under an anchor of its own.
class Mock final : public grpc::CallbackGenericService {
 public:
  Mock() {
    const std::vector<std::string> hosts{std::string(tls::kFixedName), "127.0.0.1"};
    const tls::ServerCertificate issued =
        Must(tls::IssueCertificate(ca_, hosts, os::SystemClock().Now()));
    grpc::SslServerCredentialsOptions options;
    options.pem_key_cert_pairs.push_back(
        {std::string(AsText(issued.private_key.Expose())), issued.certificate});
    server_ = grpc::ServerBuilder()
                  .AddListeningPort("127.0.0.1:0", grpc::SslServerCredentials(options), &port_)
                  .RegisterCallbackGenericService(this)
                  .BuildAndStart();
  }

  ~Mock() override { server_->Shutdown(std::chrono::system_clock::now()); }

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  const Bytes& anchor() const { return ca_.certificate; }
  int calls() const { return calls_; }

  void SendBundle(ByteView bundle) {
    v1::GetBundleResponse response;
    response.set_bundle(bundle.data(), bundle.size());
    reply_ = {grpc::Slice(response.SerializeAsString())};
  }

  void SendList(ByteView list) {
    v1::GetRevocationsResponse response;
    response.set_chunk(list.data(), list.size());
    list_ = {grpc::Slice(response.SerializeAsString())};
  }

  // The slices share their memory, so the test itself stays small.
  void SendZeros(size_t mebibytes, grpc_compression_algorithm compression) {
    reply_.assign(mebibytes, grpc::Slice(std::string(kMiB, '\0')));
    compression_ = compression;
  }

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    struct Reactor final : grpc::ServerGenericBidiReactor {
      explicit Reactor(const std::vector<grpc::Slice>& slices)
          : reply(slices.data(), slices.size()) {
        StartWriteAndFinish(&reply, {}, grpc::Status::OK);
      }
      void OnDone() override { delete this; }
      grpc::ByteBuffer reply;
    };
    ++calls_;
    context->set_compression_algorithm(compression_);
    return new Reactor(context->method().ends_with("/GetRevocations") ? list_ : reply_);
  }

 private:
  const tls::Ca ca_ = Must(tls::CreateCa());
  std::vector<grpc::Slice> reply_;
  std::vector<grpc::Slice> list_;
  grpc_compression_algorithm compression_ = GRPC_COMPRESS_NONE;
  std::atomic<int> calls_ = 0;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

Outcome Trust(const Mock& mock) {
  const Shell sh;
  return RunProgram(sh.Nomen({"trust", mock.address(), "--fingerprint",
                              AuthorityKeys::Shared().bundle().fingerprint().text()}));
}

void ExpectZerosToCostLittle(size_t mebibytes, grpc_compression_algorithm compression) {
  Mock modest;
  modest.SendZeros(1, GRPC_COMPRESS_NONE);
  const size_t usual = Trust(modest).peak_memory;

  Mock mock;
  mock.SendZeros(mebibytes, compression);
  const Outcome outcome = Trust(mock);
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_LT(outcome.peak_memory, usual + mebibytes * kMiB / 2);
  EXPECT_EQ(mock.calls(), 1);
}

TEST(Network, InflatesNoReply) { ExpectZerosToCostLittle(64, GRPC_COMPRESS_GZIP); }

TEST(Network, DropsAHugeReplyBeforeItsEnd) { ExpectZerosToCostLittle(400, GRPC_COMPRESS_NONE); }

TEST(Network, DoesNotTakeALargeReplyForOverload) {
  Mock mock;
  mock.SendZeros(17, GRPC_COMPRESS_NONE);
  EXPECT_THAT(Trust(mock), Fails(5, "its reply is too large"));
  EXPECT_EQ(mock.calls(), 1);
}

TEST(Network, HasRoomForTheLargestBundle) {
  Mock mock;
  mock.SendBundle(Bytes(Bundle::kMaxSize));
  EXPECT_THAT(Trust(mock), Fails(4, "no valid bundle"));
}

TEST(Network, FollowsAChangeOfAnchor) {
  Mock mock;
  const AuthorityKeys& keys = AuthorityKeys::Shared();
  trust::BundleContents contents = keys.bundle().contents();
  contents.addresses = {Must(trust::Address::Parse(mock.address()))};
  contents.tls_name = tls::kFixedName;
  contents.tls_anchors = {Must(tls::CreateCa()).certificate};
  const Bundle before = keys.Sign(contents);
  contents = before.contents();
  contents.tls_anchors = {mock.anchor()};
  const Bundle after = keys.Sign(contents);
  mock.SendBundle(after.bytes());
  const RevocationList list = Must(trust::SignRevocations(
      {.serial = 1, .refresh_by = after.refresh_by()}, keys.root_key(), SystemRandom()));
  mock.SendList(list.bytes());

  const Shell sh;
  sh.Write("before", before.text());
  sh.Do("nomen trust before");
  EXPECT_THAT(sh.Do("nomen fetch --json"), HasSubstr("\"updated\""));
  EXPECT_EQ(mock.calls(), 3);
}

}  // namespace
}  // namespace nomen::test
