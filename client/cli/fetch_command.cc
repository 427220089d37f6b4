// `nomen fetch`.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/report.h"
#include "core/base/check.h"

namespace nomen::cli {
namespace {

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

Status RunFetch(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  NOMEN_ASSIGN(const FetchOptions wanted, ParseFetchOptions(arguments));
  NOMEN_ASSIGN(const std::vector<Bundle> bundles, ChosenAuthorities(context));
  NOMEN_ASSIGN(const std::vector<Enrolment> enrolments, ChosenEnrolments(context));
  const bool particular = !wanted.periods.empty() || wanted.name.has_value();
  const bool needs_enrolment = particular || arguments.Has("--as");
  if (bundles.empty() || (needs_enrolment && enrolments.empty())) {
    return NotEnrolled(context);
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
  for (const Bundle& bundle : bundles) NOMEN_TRY(WarnOfSetbacks(context, bundle));
  return failures.last();
}

}  // namespace

Command FetchCommand() {
  return {.name = "fetch",
          .summary = "Refresh bundles and revocation lists, and fetch keys",
          .details =
              "Refreshes the bundle and the revocation list of every trusted authority. For every "
              "enrolment it also fetches an endorsement, the keys of the present period and of "
              "each later one that is allowed, and the present key of each granted name.\n\n"
              "Run it before going offline, and regularly wherever signatures are verified: a "
              "revoked device's signatures pass until then.",
          .flags = WithSealFlags(
              {{"--period", "PERIOD",
                "A period's key (default: the present and permitted later ones)", Times::kAny},
               {"--name", "NAME", "The keys of a granted name, not one's own"},
               kAuthorityFlag,
               kAsFlag,
               kTimeoutFlag,
               kJsonFlag,
               kHomeFlag}),
          .examples = {"nomen fetch                     # before going offline",
                       "nomen fetch --period 2026-W40   # for older messages",
                       "nomen fetch --name ops@example.com --period 2026-W40"},
          .run = WithContext(RunFetch)};
}

}  // namespace nomen::cli
