#include "server/rpc/credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "core/base/check.h"

namespace nomen::rpc {
namespace {

// gRPC's C++ interface reloads certificates from files only. Its C interface has a callback.
class Credentials final : public grpc::ServerCredentials {
 public:
  Credentials(const authority::Authority& authority, const os::Clock& clock, authority::Log& log)
      : authority_(authority), clock_(clock), log_(log) {}

  Status Renew() {
    const Time now = clock_.Now();
    NOMEN_ASSIGN(pending_, authority_.IssueCertificate());
    issued_ = now;
    log_.Info("issued a TLS certificate", {{"expires", FormatTime(now + tls::kLifetime)}});
    return {};
  }

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {
    CheckFailed("requests are authenticated by their signatures", __FILE_NAME__, __LINE__);
  }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, &Credentials::Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status Fetch(
      void* opaque, grpc_ssl_server_certificate_config** config) {
    Credentials& self = *static_cast<Credentials*>(opaque);
    const std::lock_guard lock(self.mutex_);
    self.RenewIfDue();
    if (!self.pending_) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;

    const tls::ServerCertificate certificate = *std::exchange(self.pending_, std::nullopt);
    WipedVector<char> key(certificate.private_key.size() + 1);  // With a final NUL.
    std::ranges::copy(AsText(certificate.private_key.Expose()), key.begin());
    const grpc_ssl_pem_key_cert_pair pair{key.data(), certificate.certificate.c_str()};
    // gRPC insists on roots for client certificates, though none is asked for. This one signs none.
    *config = grpc_ssl_server_certificate_config_create(pair.cert_chain, &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  void RenewIfDue() {
    // A small step back, as time servers make, is covered by the backdating.
    constexpr std::chrono::hours kSmallStep(1);
    const Time now = clock_.Now();
    if (now >= issued_ - kSmallStep && now < issued_ + kRenewalAge) return;
    // The old one stays in use, and the next handshake tries again.
    if (const Status renewed = Renew(); !renewed.ok()) {
      log_.Error("cannot renew the TLS certificate", {{"reason", renewed.error().message}});
    }
  }

  const authority::Authority& authority_;
  const os::Clock& clock_;
  authority::Log& log_;

  std::mutex mutex_;
  Time issued_;
  std::optional<tls::ServerCertificate> pending_;  // Until gRPC has taken it.
};

}  // namespace

Result<std::shared_ptr<grpc::ServerCredentials>> RenewingCredentials(
    const authority::Authority& authority, const os::Clock& clock, authority::Log& log) {
  auto credentials = std::make_shared<Credentials>(authority, clock, log);
  NOMEN_TRY(credentials->Renew());
  return credentials;
}

}  // namespace nomen::rpc
