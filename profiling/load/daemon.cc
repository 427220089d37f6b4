#include "profiling/load/daemon.h"

#include <fcntl.h>
#include <grpcpp/create_channel_posix.h>
#include <sys/socket.h>

#include <ctime>
#include <fstream>
#include <string>

#include "core/base/check.h"
#include "nomen/v1/admin.grpc.pb.h"
#include "proto/status.h"
#include "server/rpc/admin_socket.h"

namespace nomen::load {
namespace {

using Stub = v1::AdminService::Stub;

constexpr std::chrono::seconds kWaitForStart(5);
constexpr std::chrono::seconds kWaitForAnswer(60);

template <typename Request, typename Response>
Result<Response> Ask(const std::shared_ptr<grpc::Channel>& channel,
                     grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                     const Request& request = {}) {
  Stub stub(channel);
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kWaitForAnswer);
  Response response;
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (!status.ok()) return FromGrpcStatus(status);
  return response;
}

}  // namespace

Result<Daemon> Daemon::Find(const os::Path& directory) {
  NOMEN_ASSIGN(const auto socket, rpc::AdminSocket::In(directory));
  NOMEN_ASSIGN(const os::Descriptor connection, socket.Connect(kWaitForStart));
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    return os::SystemError("find the process behind", socket.path());
  }
  // The kernel gives 0 for a process outside our namespace, and 0 means ourselves to its clocks.
  if (peer.pid == 0) return Error(Code::kFailed, "the daemon runs in another container");
  const int for_grpc = fcntl(connection.get(), F_DUPFD_CLOEXEC, 0);  // The channel closes it.
  if (for_grpc < 0) return os::SystemError("connect to", socket.path());
  return Daemon(grpc::CreateInsecureChannelFromFd("nomend", for_grpc), peer.pid);
}

Result<Bundle> Daemon::GetBundle() const {
  NOMEN_ASSIGN(const auto response, Ask(channel_, &Stub::GetBundle));
  return Bundle::ParseBinary(AsBytes(response.bundle()));
}

Result<trust::Invite> Daemon::Invite(const Identity& identity, uint32_t prefetch) const {
  v1::CreateInviteRequest request;
  request.set_identity(identity.text());
  request.set_prefetch(prefetch);
  NOMEN_ASSIGN(const auto response, Ask(channel_, &Stub::CreateInvite, request));
  return trust::Invite::Parse(AsBytes(response.invite()));
}

Result<uint64_t> Daemon::KeysInLedger() const {
  NOMEN_ASSIGN(const auto status, Ask(channel_, &Stub::GetStatus));
  if (!status.has_counts()) return Error(Code::kUnavailable, "the daemon cannot read its store");
  return status.counts().keys();
}

// /proc has the same figure, but only in hundredths of a second.
Result<std::chrono::nanoseconds> Daemon::CpuTime() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    return Error(Code::kFailed, "cannot read the daemon's CPU time");
  }
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Result<uint64_t> Daemon::PeakResidentBytes() const {
  std::ifstream status("/proc/" + std::to_string(pid_) + "/status");
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  return Error(Code::kFailed, "cannot read the daemon's peak memory");
}

}  // namespace nomen::load
