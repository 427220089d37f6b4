// gRPC's C++ interface reloads certificates from files only. Its C interface has a callback.

#include "server/rpc/credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "server/rpc/caller.h"

namespace nomen::rpc {
namespace {

std::string Property(const grpc_auth_context* connection, const char* name) {
  grpc_auth_property_iterator found = grpc_auth_context_find_properties_by_name(connection, name);
  const grpc_auth_property* first = grpc_auth_property_iterator_next(&found);
  return first == nullptr ? std::string() : std::string(first->value, first->value_length);
}

// gRPC asks it before each call of any service. It checks the chain again, because a connection
// outlives the expiry of its certificate, and a change of the roots or of the list.
class Gate {
 public:
  Gate(TlsState& state, const os::Clock& clock, authority::Log& log, metrics::Traffic& traffic)
      : state_(state), clock_(clock), log_(log), traffic_(traffic) {}

  static void Process(void* opaque, grpc_auth_context* connection, const grpc_metadata*, size_t,
                      grpc_process_auth_metadata_done_cb done, void* call) {
    Gate& self = *static_cast<Gate*>(opaque);
    const Status admitted = self.Admit(connection);
    if (admitted.ok()) return done(call, nullptr, 0, nullptr, 0, GRPC_STATUS_OK, nullptr);
    const std::string& reason = admitted.error().message;
    ++self.traffic_.administrators_refused;
    self.log_.Warn("refused a call on the admin port", {{"reason", reason}});
    done(call, nullptr, 0, nullptr, 0,
         admitted.code() == Code::kRefused ? GRPC_STATUS_PERMISSION_DENIED
                                           : GRPC_STATUS_UNAUTHENTICATED,
         reason.c_str());
  }

 private:
  Status Admit(grpc_auth_context* connection) {
    const std::optional<tls::Administrators> listed = state_.Current().settings.administrators;
    if (!listed) return Error(Code::kRefused, "remote administration has been turned off");
    // A connection's calls share its properties. They change once, before any call is let through.
    const std::lock_guard lock(mutex_);
    NOMEN_ASSIGN(const std::string name,
                 listed->Identify(Property(connection, GRPC_X509_PEM_CERT_PROPERTY_NAME),
                                  Property(connection, GRPC_X509_PEM_CERT_CHAIN_PROPERTY_NAME),
                                  clock_.Now()));
    if (Property(connection, kAdministratorProperty).empty()) {
      grpc_auth_context_add_cstring_property(connection, kAdministratorProperty, name.c_str());
    }
    return {};
  }

  TlsState& state_;
  const os::Clock& clock_;
  authority::Log& log_;
  metrics::Traffic& traffic_;
  std::mutex mutex_;
};

class Credentials final : public grpc::ServerCredentials {
 public:
  // With no gate, clients are not asked for a certificate.
  Credentials(TlsState& state, std::unique_ptr<Gate> gate)
      : state_(state), gate_(std::move(gate)) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {
    CheckFailed("the gate cannot be replaced", __FILE_NAME__, __LINE__);
  }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            gate_ ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                  : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
            &Credentials::Fetch, this));
    if (gate_) {
      grpc_server_credentials_set_auth_metadata_processor(credentials,
                                                          {&Gate::Process, nullptr, gate_.get()});
    }
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // Before each handshake. gRPC holds a lock of the port's meanwhile.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* opaque, grpc_ssl_server_certificate_config** config) {
    Credentials& self = *static_cast<Credentials*>(opaque);
    const TlsState::Snapshot now = self.state_.Current();
    if (std::exchange(self.version_, now.version) == now.version) {
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    }
    // gRPC shows the first that has the name which the client asks for, or else the first of all.
    std::vector<const tls::ServerCertificate*> shown = {now.own.get()};
    if (now.settings.supplied) shown.insert(shown.begin(), &now.settings.supplied->pem);
    std::vector<WipedVector<char>> keys(shown.size());
    std::vector<grpc_ssl_pem_key_cert_pair> pairs(shown.size());
    for (size_t i = 0; i < shown.size(); ++i) {
      keys[i].resize(shown[i]->private_key.size() + 1);  // With a final NUL.
      std::ranges::copy(AsText(shown[i]->private_key.Expose()), keys[i].begin());
      pairs[i] = {keys[i].data(), shown[i]->certificate.c_str()};
    }
    // gRPC insists on roots, even where it asks for no certificate. The daemon's own signs none.
    const std::string& roots = self.gate_ && now.settings.administrators
                                   ? now.settings.administrators->roots()
                                   : now.own->certificate;
    *config = grpc_ssl_server_certificate_config_create(roots.c_str(), pairs.data(), pairs.size());
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  TlsState& state_;
  const std::unique_ptr<Gate> gate_;
  uint64_t version_ = 0;  // What gRPC has.
};

}  // namespace

Status TlsState::Cover(const std::vector<trust::Address>& addresses) {
  const std::lock_guard lock(mutex_);
  if (current_.own && addresses == addresses_) return {};
  NOMEN_TRY(Renew());
  addresses_ = addresses;
  return {};
}

void TlsState::Set(TlsSettings settings) {
  const std::lock_guard lock(mutex_);
  current_.settings = std::move(settings);
  ++current_.version;
}

TlsState::Snapshot TlsState::Current() {
  // A small step back, as time servers make, is covered by the backdating.
  constexpr std::chrono::hours kSmallStep(1);
  const std::lock_guard lock(mutex_);
  const Time now = clock_.Now();
  if (now < current_.issued - kSmallStep || now >= current_.issued + kRenewalAge) {
    // The old one stays in use, and the next call tries again.
    if (const Status renewed = Renew(); !renewed.ok()) {
      log_.Error("cannot renew the TLS certificate", {{"reason", renewed.error().message}});
    }
  }
  return current_;
}

Status TlsState::Renew() {
  const Time now = clock_.Now();
  NOMEN_ASSIGN(tls::ServerCertificate issued, authority_.IssueCertificate());
  current_.own = std::make_shared<tls::ServerCertificate>(std::move(issued));
  current_.issued = now;
  ++current_.version;
  log_.Info("issued a TLS certificate", {{"expires", FormatTime(now + tls::kLifetime)}});
  return {};
}

std::shared_ptr<grpc::ServerCredentials> PublicCredentials(TlsState& state) {
  return std::make_shared<Credentials>(state, nullptr);
}

std::shared_ptr<grpc::ServerCredentials> AdminCredentials(TlsState& state, const os::Clock& clock,
                                                          authority::Log& log,
                                                          metrics::Traffic& traffic) {
  return std::make_shared<Credentials>(state, std::make_unique<Gate>(state, clock, log, traffic));
}

}  // namespace nomen::rpc
