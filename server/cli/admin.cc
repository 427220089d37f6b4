// The commands that ask a running daemon, over its Unix socket.

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "core/base/check.h"
#include "core/base/time_text.h"
#include "nomen/bundle.h"
#include "nomen/v1/admin.pb.h"
#include "server/cli/admin_client.h"
#include "server/cli/commands.h"
#include "server/cli/context.h"
#include "server/profile/cpu_profile.h"

namespace nomen::daemon_cli {
namespace {

std::string TimeText(int64_t seconds) { return FormatTime(Time(std::chrono::seconds(seconds))); }

std::vector<std::string> ListOf(const google::protobuf::RepeatedPtrField<std::string>& field) {
  return {field.begin(), field.end()};
}

Status ShowStatus(const Context& context) {
  const auto& [arguments, directory, format] = context;
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  NOMEN_ASSIGN(const auto status,
               client.Ask<v1::GetStatusResponse>("GetStatus", v1::GetStatusRequest()));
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

Status ShowBundle(const Context& context) {
  const auto& [arguments, directory, format] = context;
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  NOMEN_ASSIGN(const auto response, client.Ask<v1::AdminServiceGetBundleResponse>(
                                        "GetBundle", v1::AdminServiceGetBundleRequest()));
  NOMEN_ASSIGN(const Bundle bundle, Bundle::ParseBinary(AsBytes(response.bundle())));
  const std::string text = bundle.text();
  return PrintResult(format, text,
                     {{"fingerprint", bundle.fingerprint().text()},
                      {"serial", bundle.serial()},
                      {"refresh_by", FormatTime(bundle.refresh_by())},
                      {"bundle", text}});
}

Status Invite(const Context& context) {
  const auto& [arguments, directory, format] = context;
  NOMEN_ASSIGN(const Identity identity, Identity::Parse(arguments.Get("IDENTITY")));
  v1::CreateInviteRequest request;
  request.set_identity(identity.text());
  if (arguments.Has("--ttl")) {
    NOMEN_ASSIGN(const std::chrono::seconds ttl, ParseDuration(arguments.Get("--ttl")));
    request.set_ttl_seconds(static_cast<uint64_t>(ttl.count()));
  }
  NOMEN_ASSIGN(const std::optional<uint32_t> prefetch, arguments.Number("--prefetch", 0));
  if (prefetch) request.set_prefetch(*prefetch);
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  NOMEN_ASSIGN(const auto response, client.Ask<v1::CreateInviteResponse>("CreateInvite", request));
  if (identity.text() != arguments.Get("IDENTITY")) Remark("This invites " + identity.text());
  return PrintResult(format, response.invite() + "\n",
                     {{"invite", response.invite()},
                      {"identity", response.identity()},
                      {"expires", TimeText(response.expires())}});
}

Status Profile(const Context& context) {
  const std::string duration = context.arguments.Get("--duration", "30s");
  NOMEN_ASSIGN(const std::chrono::seconds seconds, ParseDuration(duration));
  if (isatty(STDOUT_FILENO) != 0) {
    return Error(Code::kInvalidInput, "a profile is binary, and standard output is a terminal",
                 "run `nomend profile > nomend.prof`");
  }
  v1::TakeCpuProfileRequest request;
  request.set_duration_seconds(static_cast<uint64_t>(seconds.count()));
  // The daemon refuses a longer one, whose deadline might overflow.
  const auto patience =
      std::min<std::chrono::seconds>(seconds, profile::kMaxDuration) + AdminClient::kUsualPatience;
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  NOMEN_ASSIGN(const auto response,
               client.Ask<v1::TakeCpuProfileResponse>("TakeCpuProfile", request, patience));
  return PrintResult(Format::kText, response.profile(), {});
}

}  // namespace

Command StatusCommand() {
  return {.name = "status",
          .summary = "Describe the daemon; exits 0 only if it is ready to issue keys",
          .details = "",
          .flags = WithAdminFlags({kJsonFlag}),
          .examples = {"nomend status"},
          .run = WithContext(ShowStatus)};
}

Command BundleCommand() {
  return {.name = "bundle",
          .summary = "Print the public bundle, which is all that a sender needs",
          .details = "",
          .flags = WithAdminFlags({kJsonFlag}),
          .examples = {"nomend bundle > example.bundle"},
          .run = WithContext(ShowBundle)};
}

Command InviteCommand() {
  return {.name = "invite",
          .summary = "Print a secret string that enrols one device",
          .details = "",
          .flags = WithAdminFlags(
              {{"IDENTITY", "", "Whose device it is", Times::kOnce},
               {"--ttl", "TIME", "How long it can be used (default: 72h)"},
               {"--prefetch", "N", "Let the identity fetch keys this many periods ahead"},
               kJsonFlag}),
          .examples = {"nomend invite bob@example.com"},
          .run = WithContext(Invite)};
}

Command ProfileCommand() {
  return {.name = "profile",
          .summary = "Print a CPU profile of the daemon, for pprof",
          .details = "",
          .flags = WithAdminFlags(
              {{"--duration", "TIME", "How long to sample (default: 30s, at most 5m)"}}),
          .examples = {"nomend profile --duration 10s > nomend.prof"},
          .run = WithContext(Profile)};
}

}  // namespace nomen::daemon_cli
