// `nomen enroll`.

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/input.h"
#include "client/cli/report.h"
#include "core/base/check.h"

namespace nomen::cli {
namespace {

using EarlierKey = rpc::Agent::EarlierKey;

// Room for a token endpoint's whole answer, in UTF-16.
constexpr size_t kMaxTokenFileSize = size_t{1} << 20;

Result<SecretBytes> ReadPasted(const std::string& path, const std::string& what, size_t limit) {
  NOMEN_ASSIGN(Input input, Input::Open(path));
  if (input.IsTerminal()) PrintNotice("paste the " + what + ", then press Enter and Ctrl-D");
  return input.ReadAll(limit);
}

Result<trust::Invite> ReadInvite(const std::vector<std::string>& pieces) {
  if (pieces.size() == 1 && pieces.front() == "-") {
    NOMEN_ASSIGN(const SecretBytes saved, ReadPasted("-", "invite", trust::Invite::kMaxSavedSize));
    return trust::Invite::Parse(saved.Expose());
  }
  WipedVector<uint8_t> joined;
  for (const std::string& piece : pieces) {
    joined.insert(joined.end(), piece.begin(), piece.end());
    joined.push_back('\n');
  }
  Result<trust::Invite> invite = trust::Invite::Parse(joined);
  std::error_code ignored;
  if (invite.ok() || !std::filesystem::exists(pieces.front(), ignored)) return invite;
  return Error(Code::kInvalidInput, pieces.front() + " is a file, not an invite",
               "run `nomen enroll - < " + pieces.front() + "`");
}

Status CheckUsage(const command_line::Arguments& arguments) {
  constexpr const char* kHelp = "see `nomen enroll --help`";
  NOMEN_TRY(arguments.AtMostOneOf({"INVITE", "--cert", "--oidc", "--oidc-token-file"}));
  if (!arguments.Has("INVITE") && !arguments.Has("--cert") && !arguments.Has("--oidc") &&
      !arguments.Has("--oidc-token-file")) {
    return Error(Code::kInvalidInput,
                 "enrolling needs an invite, --cert, --oidc or --oidc-token-file", kHelp);
  }
  // An invite names its authority, and has one device key.
  NOMEN_TRY(arguments.AtMostOneOf({"INVITE", "--authority"}));
  NOMEN_TRY(arguments.AtMostOneOf({"INVITE", "--new-key"}));
  constexpr std::pair<std::string_view, std::string_view> kNeeds[] = {{"--key", "--cert"},
                                                                      {"--as", "--cert"},
                                                                      {"--issuer", "--oidc"},
                                                                      {"--oidc-ca-file", "--oidc"}};
  for (const auto& [flag, needed] : kNeeds) {
    if (!arguments.Has(flag) || arguments.Has(needed)) continue;
    return Error(Code::kInvalidInput, std::string(flag) + " is only for " + std::string(needed),
                 kHelp);
  }
  return {};
}

void Prompt(const SignInOptions::Prompt& prompt) {
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(prompt.lasts).count();
  PrintNotice("to sign in, open " + prompt.url + " and enter the code " + prompt.code + " within " +
                  std::to_string(minutes) + (minutes == 1 ? " minute" : " minutes"),
              prompt.url_with_code.empty() ? "" : "or open " + prompt.url_with_code);
}

Result<rpc::Fetched> Enroll(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  const rpc::Agent agent = AgentOf(context);
  if (arguments.Has("INVITE")) {
    NOMEN_ASSIGN(const trust::Invite invite, ReadInvite(arguments.All("INVITE")));
    return agent.Enroll(invite);
  }
  NOMEN_ASSIGN(const Bundle bundle, OneAuthority(context));
  const EarlierKey earlier = arguments.Has("--new-key") ? EarlierKey::kReplace : EarlierKey::kKeep;
  if (arguments.Has("--cert")) {
    CertificateOptions options{arguments.Get("--cert"), arguments.Get("--key")};
    NOMEN_ASSIGN(options.name, ChosenIdentity(context));
    return agent.EnrollByCertificate(bundle.fingerprint(), options, earlier);
  }
  if (arguments.Has("--oidc")) {
    return agent.SignIn(bundle.fingerprint(),
                        {Prompt, arguments.Get("--issuer"), arguments.Get("--oidc-ca-file")},
                        earlier);
  }
  NOMEN_ASSIGN(const SecretBytes token,
               ReadPasted(arguments.Get("--oidc-token-file"), "token", kMaxTokenFileSize));
  return agent.EnrollByToken(bundle.fingerprint(), token.Expose(), earlier);
}

Status RunEnroll(const Context& context) {
  NOMEN_TRY(CheckUsage(context.arguments));
  NOMEN_ASSIGN(const rpc::Fetched fetched, Enroll(context));
  return PrintResult(ReportEnroll(fetched, context.json()));
}

}  // namespace

Command EnrollCommand() {
  return {
      .name = "enroll",
      .summary = "Enrol this device, to decrypt and sign",
      .details =
          "Makes a device key, proves its identity to the authority, and fetches keys as `nomen "
          "fetch` does. An invite names its authority; for a certificate or single sign-on, run "
          "`nomen trust` first. After a lost reply or a crash, run the same command again.\n\n"
          "An enrolment by certificate renews itself whenever a command goes online and the "
          "files hold a later certificate. One by single sign-on is renewed by signing in again. "
          "Both keep the device key.",
      .flags = WithSealFlags(
          {{"INVITE", "", "The invite, or - for standard input", Times::kAny},
           {"--cert", "FILE", "A client certificate and any intermediates, in PEM"},
           {"--key", "FILE", "Its private key (default: in the same file)"},
           {"--as", "IDENTITY", "Which of the certificate's names"},
           {"--oidc", "", "Sign in with a browser, on this device or another"},
           {"--issuer", "URL", "Where to sign in, if the authority lists several issuers"},
           {"--oidc-ca-file", "FILE", "The CA of the issuer's TLS (default: the system's)"},
           {"--oidc-token-file", "FILE", "An ID token, or - for standard input"},
           {"--new-key", "", "Replace the device key of an earlier enrolment"},
           kAuthorityFlag,
           kTimeoutFlag,
           kJsonFlag,
           kHomeFlag}),
      .examples = {"nomen enroll nomen1...",
                   "nomen enroll - < invite.txt   # hidden from the process list",
                   "nomen enroll --cert device.crt --key device.key", "nomen enroll --oidc"},
      .run = WithContext(RunEnroll)};
}

}  // namespace nomen::cli
