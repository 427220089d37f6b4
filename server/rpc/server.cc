#include "server/rpc/server.h"

#include <absl/synchronization/mutex.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_interceptor.h>
#include <sys/stat.h>

#include <mutex>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "grpc/health/v1/health.pb.h"
#include "server/rpc/admin_socket.h"
#include "server/rpc/credentials.h"
#include "server/rpc/listener.h"
#include "server/rpc/services.h"

namespace nomen::rpc {
namespace {

constexpr const char* kAuthorityServiceName = "nomen.v1.AuthorityService";

// Anyone may connect, so there are bounds on what a connection can hold.
constexpr int kMaxCallsOnConnection = 16;
constexpr int kHandshakeMilliseconds = 20'000;
// gRPC checks a request's size only once it has all of it, and widens the window until then. So
// this, for all connections together, is what stops a huge one.
constexpr size_t kBufferBytes = size_t{48} << 20;
constexpr int kReflectionThreads = 8;  // Each open reflection stream takes one.

// For replies to reach their callers, after which idle connections and streams are cut.
constexpr std::chrono::seconds kFlushTime(1);

void PrepareGrpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Debian's Abseil would otherwise keep a graph of the order in which gRPC takes its locks.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    // gRPC's health service comes without its descriptor, which reflection must be able to give.
    google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  });
}

void ShutDown(const std::unique_ptr<grpc::Server>& server) {
  if (server) server->Shutdown(std::chrono::system_clock::now() + kFlushTime);
}

// gRPC keeps one with each call, of any service, until the call's last byte has left.
class CallCounter final : public grpc::experimental::Interceptor {
 public:
  CallCounter(Connections& connections, const grpc::ServerContextBase& context)
      : connections_(connections), context_(context) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            grpc::experimental::InterceptionHookPoints::POST_RECV_INITIAL_METADATA)) {
      call_ = connections_.BeginCall(context_.peer());
    }
    batch->Proceed();
  }

 private:
  Connections& connections_;
  const grpc::ServerContextBase& context_;
  Connections::Call call_;
};

class CallCounters final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit CallCounters(Connections& connections) : connections_(connections) {}

  grpc::experimental::Interceptor* CreateServerInterceptor(
      grpc::experimental::ServerRpcInfo* call) override {
    return new CallCounter(connections_, *call->server_context());
  }

 private:
  Connections& connections_;
};

void SetLimits(grpc::ServerBuilder& builder, Connections& connections) {
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> counters;
  counters.push_back(std::make_unique<CallCounters>(connections));
  builder.experimental().SetInterceptorCreators(std::move(counters));
  builder.SetMaxReceiveMessageSize(kMaxRequestSize);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxCallsOnConnection);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                             static_cast<int>(connections.limits().age.count() / 2));
  // Probing would widen each stream's window from 64 KiB to many MiB.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // Requests do not compress, and a small one could inflate to any size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(kBufferBytes).SetMaxThreads(kReflectionThreads));
}

class GrpcServer final : public Server {
 public:
  GrpcServer(authority::Authority& authority, authority::Log& log, const ServerOptions& options,
             AdminSocket socket, std::shared_ptr<grpc::ServerCredentials> credentials)
      : authority_(authority),
        socket_(std::move(socket)),
        credentials_(std::move(credentials)),
        connections_(options.peers, log),
        pool_(options.pool),
        admin_service_(NewAdminService(authority, options.listen.text())) {}

  ~GrpcServer() override {
    listener_.reset();
    authority_.health().Observe(nullptr);
    if (public_server_) public_server_->GetHealthCheckService()->Shutdown();
    ShutDown(admin_server_);
    pool_.Drain();
    ShutDown(public_server_);
    if (public_service_) public_service_->Stop();
  }

  Status ListenToAll(const trust::Address& address) {
    NOMEN_ASSIGN(listener_, Listener::Bind(address));
    grpc::ServerBuilder builder;
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials_);
    public_service_ = AuthorityService::AddTo(builder, authority_, pool_);
    SetLimits(builder, connections_);
    public_server_ = builder.BuildAndStart();
    if (!public_server_) return Error(Code::kFailed, "cannot start gRPC on " + address.text());
    public_service_->Start();

    authority_.health().Observe(
        [health = public_server_->GetHealthCheckService()](const authority::Condition& condition) {
          health->SetServingStatus("", condition.healthy());
          health->SetServingStatus(kAuthorityServiceName, condition.can_issue());
        });
    listener_->Start(connections_, [this](int listener, int connection) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters;
      parameters.listener_fd = listener;
      parameters.fd = connection;
      acceptor_->HandleNewConnection(&parameters);
    });
    return {};
  }

  Status ListenToOwner() {
    const std::string path = socket_.ShortPath();
    grpc::ServerBuilder builder;
    builder.AddListeningPort("unix:" + path, grpc::InsecureServerCredentials());
    builder.RegisterService(admin_service_.get());
    builder.SetMaxReceiveMessageSize(kMaxRequestSize);
    // A socket takes its mode from the mask, and a chmod afterwards would leave a gap.
    const mode_t mask = umask(0177);
    admin_server_ = builder.BuildAndStart();
    umask(mask);
    if (!admin_server_) return Error(Code::kFailed, "cannot listen on " + socket_.path().string());
    // A default ACL on the directory overrides the mask.
    if (chmod(path.c_str(), 0600) != 0) return os::SystemError("protect", socket_.path());
    return {};
  }

 private:
  authority::Authority& authority_;
  const AdminSocket socket_;
  const std::shared_ptr<grpc::ServerCredentials> credentials_;
  Connections connections_;
  WorkerPool pool_;
  std::unique_ptr<AuthorityService> public_service_;
  const std::unique_ptr<grpc::Service> admin_service_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<Listener> listener_;
  std::unique_ptr<grpc::Server> public_server_;
  std::unique_ptr<grpc::Server> admin_server_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::Start(authority::Authority& authority,
                                              const os::Clock& clock, authority::Log& log,
                                              const ServerOptions& options) {
  PrepareGrpc();
  NOMEN_ASSIGN(AdminSocket socket, AdminSocket::In(options.state_directory));
  NOMEN_ASSIGN(auto credentials, RenewingCredentials(authority, clock, log));
  auto server = std::make_unique<GrpcServer>(authority, log, options, std::move(socket),
                                             std::move(credentials));
  NOMEN_TRY(server->ListenToAll(options.listen));
  NOMEN_TRY(server->ListenToOwner());
  return server;
}

}  // namespace nomen::rpc
