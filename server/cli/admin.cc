// The commands that ask a running daemon, over its Unix socket.

#include <fcntl.h>
#include <grpcpp/create_channel_posix.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>

#include "core/base/check.h"
#include "nomen/bundle.h"
#include "nomen/v1/admin.grpc.pb.h"
#include "proto/status.h"
#include "server/cli/commands.h"
#include "server/config/duration.h"
#include "server/profile/cpu_profile.h"
#include "server/rpc/admin_socket.h"

namespace nomen::daemon_cli {
namespace {

using Stub = v1::AdminService::Stub;

constexpr std::chrono::seconds kWaitForStart(5);
constexpr std::chrono::seconds kWaitForAnswer(30);

template <typename Request, typename Response>
Result<Response> Ask(const StateDirectory& directory,
                     grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                     const Request& request = {}, std::chrono::seconds patience = kWaitForAnswer) {
  NOMEN_TRY(directory.ExpectAuthority());
  NOMEN_ASSIGN(const rpc::AdminSocket socket, rpc::AdminSocket::In(directory.path()));
  NOMEN_ASSIGN(const os::Descriptor connection, socket.Connect(kWaitForStart));
  const int for_grpc = fcntl(connection.get(), F_DUPFD_CLOEXEC, 0);  // The channel closes it.
  if (for_grpc < 0) return os::SystemError("connect to", socket.path());
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(2 * Bundle::kMaxSize);
  Stub stub(grpc::CreateCustomInsecureChannelFromFd("nomend", for_grpc, arguments));

  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + patience);
  Response response;
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (!status.ok()) return FromGrpcStatus(status);
  return response;
}

std::string TimeText(int64_t seconds) { return FormatTime(Time(std::chrono::seconds(seconds))); }

std::vector<std::string> ListOf(const google::protobuf::RepeatedPtrField<std::string>& field) {
  return {field.begin(), field.end()};
}

Result<uint32_t> ParsePrefetch(const std::string& text) {
  uint32_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [after, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc() || after != end) {
    return Error(Code::kInvalidInput, "--prefetch takes a number of periods, not \"" + text + "\"");
  }
  return count;
}

}  // namespace

Status ShowStatus(const StateDirectory& directory, Format format) {
  NOMEN_ASSIGN(const v1::GetStatusResponse status, Ask(directory, &Stub::GetStatus));
  const auto counted = [&](std::string_view name, uint64_t count) {
    return status.has_counts() ? Member{name, count} : Member{name, nullptr};
  };
  const Members members = {
      {"ready", status.ready()},
      {"problems", ListOf(status.problems())},
      {"fingerprint", status.fingerprint()},
      {"parameter_set", status.parameter_set()},
      {"period_length", status.period_length()},
      {"current_period", status.current_period()},
      {"current_generation", uint64_t{status.current_generation()}},
      {"addresses", ListOf(status.addresses())},
      {"domains", ListOf(status.domains())},
      {"listen_address", status.listen_address()},
      {"bundle_serial", status.bundle_serial()},
      {"bundle_refresh_by", TimeText(status.bundle_refresh_by())},
      counted("identities", status.counts().identities()),
      counted("devices", status.counts().devices()),
      counted("keys", status.counts().keys()),
      {"unauthenticated_requests", status.unauthenticated_requests()},
      {"version", status.version()},
      {"simd_target", status.simd_target()},
  };
  NOMEN_TRY(PrintResult(format, Table(members), members));
  if (status.ready()) return {};
  return Error(Code::kUnavailable,
               "the daemon is not ready" +
                   (status.problems().empty() ? std::string() : ": " + status.problems(0)),
               "docs/daemon.md says what to do about each fault");
}

Status ShowBundle(const StateDirectory& directory, Format format) {
  NOMEN_ASSIGN(const auto response, Ask(directory, &Stub::GetBundle));
  NOMEN_ASSIGN(const Bundle bundle, Bundle::ParseBinary(AsBytes(response.bundle())));
  const std::string text = bundle.text();
  return PrintResult(format, text,
                     {{"fingerprint", bundle.fingerprint().text()},
                      {"serial", bundle.serial()},
                      {"refresh_by", FormatTime(bundle.refresh_by())},
                      {"bundle", text}});
}

Status Invite(const StateDirectory& directory, const InviteArguments& arguments, Format format) {
  NOMEN_ASSIGN(const Identity identity, Identity::Parse(arguments.identity));
  v1::CreateInviteRequest request;
  request.set_identity(identity.text());
  if (arguments.ttl) {
    NOMEN_ASSIGN(const std::chrono::seconds ttl, config::ParseDuration(*arguments.ttl));
    request.set_ttl_seconds(static_cast<uint64_t>(ttl.count()));
  }
  if (arguments.prefetch) {
    NOMEN_ASSIGN(const uint32_t prefetch, ParsePrefetch(*arguments.prefetch));
    request.set_prefetch(prefetch);
  }
  NOMEN_ASSIGN(const auto response, Ask(directory, &Stub::CreateInvite, request));
  if (identity.text() != arguments.identity) Remark("This invites " + identity.text());
  return PrintResult(format, response.invite() + "\n",
                     {{"invite", response.invite()},
                      {"identity", response.identity()},
                      {"expires", TimeText(response.expires())}});
}

Status Profile(const StateDirectory& directory, const std::string& duration) {
  NOMEN_ASSIGN(const std::chrono::seconds seconds, config::ParseDuration(duration));
  if (isatty(STDOUT_FILENO) != 0) {
    return Error(Code::kInvalidInput, "a profile is binary, and standard output is a terminal",
                 "run `nomend profile > nomend.prof`");
  }
  v1::TakeCpuProfileRequest request;
  request.set_duration_seconds(static_cast<uint64_t>(seconds.count()));
  // The daemon refuses a longer one, whose deadline might overflow.
  const auto patience =
      std::min<std::chrono::seconds>(seconds, profile::kMaxDuration) + kWaitForAnswer;
  NOMEN_ASSIGN(const auto response, Ask(directory, &Stub::TakeCpuProfile, request, patience));
  return PrintResult(Format::kText, response.profile(), {});
}

}  // namespace nomen::daemon_cli
