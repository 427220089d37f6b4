// `nomen trust`, `nomen enroll` and `nomen fetch`.

#include <algorithm>
#include <system_error>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/input.h"
#include "client/cli/report.h"
#include "core/base/check.h"
#include "core/envelope/encrypt.h"

namespace nomen::cli {
namespace {

bool Exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

Error About(const std::string& file, const Error& error) {
  return {error.code, "cannot trust " + file + ": " + error.message, error.hint};
}

Result<Bundle> ReadBundle(const std::string& path, const std::optional<Fingerprint>& expected) {
  NOMEN_ASSIGN(Input input, Input::Open(path));
  NOMEN_ASSIGN(const SecretBytes saved, input.ReadAll(Bundle::kMaxSavedSize));
  Result<Bundle> bundle = Bundle::Parse(saved.Expose());
  if (!bundle.ok()) return About(input.name(), bundle.error());
  if (expected.has_value() && bundle->fingerprint() != *expected) {
    return About(input.name(),
                 {Code::kUnauthenticated, "it does not have the fingerprint " + expected->text(),
                  "check the file and the fingerprint with the authority's operator"});
  }
  return bundle;
}

Result<std::vector<rpc::Refreshed>> TrustFiles(const Context& context,
                                               const std::optional<Fingerprint>& expected) {
  // All are checked first, so that one bad file changes nothing.
  const std::vector<std::string>& paths = context.arguments.All("SOURCE");
  keyring::Home& home = context.keyring.home();
  std::vector<Bundle> bundles;
  for (const std::string& path : paths) {
    NOMEN_ASSIGN(Bundle bundle, ReadBundle(path, expected));
    NOMEN_ASSIGN(const std::optional<Bundle> floor, home.FindFloor(bundle.fingerprint()));
    const Status status = floor.has_value() ? bundle.MayReplace(*floor) : Status();
    if (!status.ok()) return About(path, status.error());
    bundles.push_back(std::move(bundle));
  }
  // Of several bundles of one authority, the newest stays.
  std::ranges::stable_sort(bundles, {}, &Bundle::serial);
  std::vector<rpc::Refreshed> trusted;
  for (const Bundle& bundle : bundles) {
    NOMEN_ASSIGN(const keyring::Trusted outcome, home.Trust(bundle));
    trusted.push_back({bundle, outcome});
  }
  return trusted;
}

Result<std::vector<rpc::Refreshed>> TrustSources(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  std::optional<Fingerprint> expected;
  if (arguments.Has("--fingerprint")) {
    NOMEN_ASSIGN(expected, Fingerprint::Parse(arguments.Get("--fingerprint")));
  }
  const std::string& first = arguments.All("SOURCE").front();
  if (arguments.All("SOURCE").size() > 1 || first == "-" || Exists(first)) {
    return TrustFiles(context, expected);
  }
  const Result<trust::Address> address = trust::Address::Parse(first);
  if (!address.ok()) {
    if (!expected.has_value()) return TrustFiles(context, expected);
    return Error(Code::kInvalidInput, first + " is not a file, and " + address.error().message,
                 address.error().hint);
  }
  if (!expected.has_value()) {
    return Error(Code::kInvalidInput, "trusting " + first + " needs its fingerprint",
                 "get that from the authority's operator, and pass it with --fingerprint");
  }
  NOMEN_ASSIGN(rpc::Refreshed trusted, AgentOf(context).Trust(*address, *expected));
  return std::vector{std::move(trusted)};
}

Result<trust::Invite> ReadInvite(const std::vector<std::string>& pieces) {
  if (pieces.size() == 1 && pieces.front() == "-") {
    NOMEN_ASSIGN(Input input, Input::Open("-"));
    if (input.IsTerminal()) PrintNotice("paste the invite, then press Enter and Ctrl-D");
    NOMEN_ASSIGN(const SecretBytes saved, input.ReadAll(trust::Invite::kMaxSavedSize));
    return trust::Invite::Parse(saved.Expose());
  }
  WipedVector<uint8_t> joined;
  for (const std::string& piece : pieces) {
    joined.insert(joined.end(), piece.begin(), piece.end());
    joined.push_back('\n');
  }
  Result<trust::Invite> invite = trust::Invite::Parse(joined);
  if (invite.ok() || !Exists(pieces.front())) return invite;
  return Error(Code::kInvalidInput, pieces.front() + " is a file, not an invite",
               "run `nomen enroll - < " + pieces.front() + "`");
}

Result<FetchOptions> ParseFetchOptions(const command_line::Arguments& arguments) {
  FetchOptions parsed;
  for (const std::string& text : arguments.All("--period")) {
    NOMEN_ASSIGN(const Period period, Period::Parse(text));
    parsed.periods.push_back(period);
  }
  if (arguments.Has("--name")) {
    NOMEN_ASSIGN(parsed.name, Identity::Parse(arguments.Get("--name")));
  }
  return parsed;
}

Result<std::vector<Enrolment>> ChosenEnrolments(const Context& context,
                                                const std::vector<Bundle>& bundles) {
  NOMEN_ASSIGN(const std::optional<Identity> identity, ChosenIdentity(context));
  keyring::Names names;
  if (identity.has_value()) names = std::vector{*identity};
  std::vector<Enrolment> enrolments;
  for (const Bundle& bundle : bundles) {
    NOMEN_ASSIGN(const std::vector<keyring::Device> devices,
                 context.keyring.home().Devices(bundle.fingerprint(), names));
    for (const keyring::Device& device : devices) {
      enrolments.push_back({bundle.fingerprint(), device.identity});
    }
  }
  return enrolments;
}

// One authority that is down must not keep the others from being refreshed. So each failure is
// printed as the next comes, and the last is the command's own.
class Failures {
 public:
  template <typename T>
  void Collect(Result<T> result, std::vector<T>& successes) {
    if (result.ok()) return successes.push_back(*std::move(result));
    if (!last_.ok()) PrintError(last_.error());
    last_ = result.error();
  }

  const Status& last() const { return last_; }

 private:
  Status last_;
};

Status RunTrust(const Context& context) {
  NOMEN_ASSIGN(const std::vector<rpc::Refreshed> trusted, TrustSources(context));
  for (const rpc::Refreshed& each : trusted) WarnIfStale(each.bundle);
  return PrintResult(ReportTrust(trusted, context.json()));
}

Status RunEnroll(const Context& context) {
  NOMEN_ASSIGN(const trust::Invite invite, ReadInvite(context.arguments.All("INVITE")));
  NOMEN_ASSIGN(const rpc::Fetched fetched, AgentOf(context).Enroll(invite));
  return PrintResult(ReportEnroll(fetched, context.json()));
}

Status RunFetch(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  NOMEN_ASSIGN(const FetchOptions wanted, ParseFetchOptions(arguments));
  NOMEN_ASSIGN(const std::vector<Bundle> bundles, ChosenAuthorities(context));
  NOMEN_ASSIGN(const std::vector<Enrolment> enrolments, ChosenEnrolments(context, bundles));
  const bool particular = !wanted.periods.empty() || wanted.name.has_value();
  const bool needs_enrolment = particular || arguments.Has("--as");
  if (bundles.empty() || (needs_enrolment && enrolments.empty())) {
    return Error(Code::kNoKey,
                 "this keyring is not enrolled" +
                     (!arguments.Has("--as") ? "" : " as " + arguments.Get("--as")) +
                     (bundles.size() == 1 ? " with " + envelope::AuthorityName(bundles[0]) : ""),
                 "ask the authority's operator for an invite and run `nomen enroll`");
  }
  const auto elsewhere = [&](const Enrolment& e) { return e.authority != enrolments[0].authority; };
  if ((wanted.name.has_value() && enrolments.size() > 1) ||
      (particular && std::ranges::any_of(enrolments, elsewhere))) {
    return Error(Code::kInvalidInput, "this keyring has several enrolments that could ask for that",
                 "choose one with --authority and --as; `nomen status` lists them");
  }

  const rpc::Agent agent = AgentOf(context);
  Failures failures;
  std::vector<rpc::Refreshed> refreshed;
  std::vector<rpc::Fetched> fetched;
  for (const Enrolment& enrolment : enrolments) {
    failures.Collect(agent.Fetch(enrolment, wanted), fetched);
  }
  for (const Bundle& bundle : bundles) {
    if (needs_enrolment ||
        std::ranges::count(enrolments, bundle.fingerprint(), &Enrolment::authority) > 0) {
      continue;
    }
    failures.Collect(agent.Refresh(bundle.fingerprint()), refreshed);
  }
  if (!refreshed.empty() || !fetched.empty()) {
    NOMEN_TRY(PrintResult(ReportFetch(refreshed, fetched, context.json())));
  }
  return failures.last();
}

}  // namespace

Command TrustCommand() {
  return {.name = "trust",
          .summary = "Trust an authority, to encrypt to its names",
          .details = "",
          .flags = {{"SOURCE", "", "Bundle files, - for standard input, or one HOST:PORT",
                     Times::kOneOrMore},
                    {"--fingerprint", "F",
                     "The authority's 64 hexadecimal digits; needed with HOST:PORT"},
                    kTimeoutFlag,
                    kJsonFlag,
                    kHomeFlag},
          .examples = {"nomen trust example.bundle",
                       "nomen trust keys.example.com:7443 --fingerprint 5c1e..."},
          .run = WithContext(RunTrust)};
}

Command EnrollCommand() {
  return {.name = "enroll",
          .summary = "Enrol this device, to decrypt",
          .details = "",
          .flags = {{"INVITE", "", "The invite, or - for standard input", Times::kOneOrMore},
                    kTimeoutFlag,
                    kJsonFlag,
                    kHomeFlag},
          .examples = {"nomen enroll nomen1...",
                       "nomen enroll - < invite.txt   # hidden from the process list"},
          .run = WithContext(RunEnroll)};
}

Command FetchCommand() {
  return {.name = "fetch",
          .summary = "Refresh bundles and fetch keys",
          .details = "",
          .flags = {{"--period", "PERIOD",
                     "A period's key (default: the present and permitted later ones)", Times::kAny},
                    {"--name", "NAME", "Ask for this name's keys, not one's own"},
                    kAuthorityFlag,
                    kAsFlag,
                    kTimeoutFlag,
                    kJsonFlag,
                    kHomeFlag},
          .examples = {"nomen fetch                     # before going offline",
                       "nomen fetch --period 2026-W40   # for older messages"},
          .run = WithContext(RunFetch)};
}

}  // namespace nomen::cli
