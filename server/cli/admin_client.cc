#include "server/cli/admin_client.h"

#include <fcntl.h>
#include <google/protobuf/message_lite.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>
#include <unistd.h>

#include <algorithm>

#include "nomen/v1/admin.pb.h"
#include "proto/status.h"
#include "server/cli/remote.h"
#include "server/rpc/admin_socket.h"

namespace nomen::daemon_cli {
namespace {

using Clock = std::chrono::system_clock;
using Message = AdminClient::Message;

constexpr std::chrono::seconds kWaitForStart(5);

grpc::ChannelArguments CommonArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(2 * Bundle::kMaxSize);
  return arguments;
}

Result<std::shared_ptr<grpc::Channel>> LocalChannel(const StateDirectory& directory) {
  NOMEN_TRY(directory.ExpectAuthority());
  NOMEN_ASSIGN(const rpc::AdminSocket socket, rpc::AdminSocket::In(directory.path()));
  NOMEN_ASSIGN(const os::Descriptor connection, socket.Connect(kWaitForStart));
  const int for_grpc = fcntl(connection.get(), F_DUPFD_CLOEXEC, 0);  // The channel closes it.
  if (for_grpc < 0) return os::SystemError("connect to", socket.path());
  return grpc::CreateCustomInsecureChannelFromFd("nomend", for_grpc, CommonArguments());
}

std::shared_ptr<grpc::Channel> RemoteChannel(const Remote& remote) {
  grpc::ChannelArguments arguments = CommonArguments();
  arguments.SetSslTargetNameOverride(remote.tls_name);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  // A long call has no deadline. Servers allow a ping every five minutes.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 6 * 60 * 1000);
  // A proxy's loopback is not this machine's.
  if (remote.address.IsLoopback()) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const grpc::SslCredentialsOptions tls{.pem_root_certs = remote.anchors,
                                        .pem_private_key = std::string(AsText(remote.key.Expose())),
                                        .pem_cert_chain = remote.certificates};
  auto channel = grpc::CreateCustomChannel("dns:///" + remote.address.text(),
                                           grpc::SslCredentials(tls), arguments);
  // If it does not connect, the first call says why.
  channel->WaitForConnected(Clock::now() + kWaitForStart);
  return channel;
}

// Waits for the steps of one call, one at a time, and shows on a terminal that it is waiting.
class Waiter {
 public:
  ~Waiter() {
    queue_.Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
    }
  }

  grpc::CompletionQueue* queue() { return &queue_; }

  // Whether the step succeeded.
  bool Wait() {
    void* tag = nullptr;
    bool ok = false;
    int seconds = 0;
    while (queue_.AsyncNext(&tag, &ok, Clock::now() + std::chrono::seconds(1)) ==
           grpc::CompletionQueue::TIMEOUT) {
      Show("\rThe daemon is at work: " + std::to_string(++seconds) + " s");
    }
    if (seconds > 0) Show("\r\x1b[K");
    return ok;
  }

 private:
  static void Show(const std::string& text) {
    if (isatty(STDERR_FILENO) == 0) return;
    static_cast<void>(os::WriteFully(STDERR_FILENO, "standard error", AsBytes(text)));
  }

  grpc::CompletionQueue queue_;
};

Error Explain(const grpc::Status& status, const std::string& remote) {
  if (status.error_code() == grpc::UNIMPLEMENTED) {
    return {Code::kUnavailable,
            "the daemon does not offer this: it is sealed, or of an older version",
            remote.empty() ? "if it is sealed, run `nomend unseal`"
                           : "check that --server names its admin port"};
  }
  Error error = FromGrpcStatus(status);
  if (!remote.empty() && error.message.starts_with("failed to connect to all addresses")) {
    const size_t reason = std::min(error.message.rfind(": "), error.message.size());
    return {Code::kUnavailable, "cannot connect to " + remote + error.message.substr(reason),
            "check that --server names the admin port, that --bundle is this authority's, and that "
            "--cert is from the CA that the daemon trusts"};
  }
  if (error.code == Code::kUnavailable && error.hint.empty()) {
    error.hint = "once the daemon serves, `nomend audit --last 5` shows whether anything changed";
  }
  return error;
}

}  // namespace

std::vector<Flag> WithAdminFlags(std::vector<Flag> flags) {
  flags.push_back(kDirectoryFlag);
  flags.insert(flags.end(), kRemoteFlags.begin(), kRemoteFlags.end());
  return flags;
}

Result<AdminClient> AdminClient::Connect(const Context& context) {
  NOMEN_ASSIGN(const std::optional<Remote> remote, FindRemote(context.arguments));
  if (remote) return AdminClient(RemoteChannel(*remote), remote->address.text());
  NOMEN_ASSIGN(auto channel, LocalChannel(context.directory));
  return AdminClient(std::move(channel), "");
}

AdminClient::Source AdminClient::Only(const Message& request) {
  return [next = &request]() mutable -> Result<const Message*> {
    return std::exchange(next, nullptr);
  };
}

Status AdminClient::Call(std::string_view method, const Source& next, Message& response,
                         const std::function<Status()>& visit, Patience patience) const {
  Waiter waiter;
  grpc::ClientContext context;
  if (patience) context.set_deadline(Clock::now() + *patience);
  std::string path = method.starts_with('/') ? "" : "/nomen.v1.AdminService/";
  const auto call = grpc::TemplatedGenericStub<Message, Message>(channel_).PrepareCall(
      &context, path.append(method), waiter.queue());

  // A step that fails means that the call is over, and its status says why.
  const Status ours = [&]() -> Status {
    call->StartCall(&waiter);
    for (bool open = waiter.Wait(); open; open = waiter.Wait()) {
      NOMEN_ASSIGN(const Message* const request, next());
      if (request == nullptr) {
        call->WritesDone(&waiter);
        waiter.Wait();
        break;
      }
      call->Write(*request, &waiter);
    }
    while (true) {
      call->Read(&response, &waiter);
      if (!waiter.Wait()) return {};
      NOMEN_TRY(visit());
    }
  }();
  if (!ours.ok()) context.TryCancel();
  grpc::Status status;
  call->Finish(&status, &waiter);
  waiter.Wait();
  if (!ours.ok()) return ours.error();
  return status.ok() ? Status() : Explain(status, remote_);
}

Result<Bundle> AskForBundle(const AdminClient& client) {
  NOMEN_ASSIGN(const auto response, client.Ask<v1::AdminServiceGetBundleResponse>(
                                        "GetBundle", v1::AdminServiceGetBundleRequest()));
  return Bundle::ParseBinary(AsBytes(response.bundle()));
}

}  // namespace nomen::daemon_cli
