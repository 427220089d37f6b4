// `nomend grant` and `nomend ungrant`.

#include <optional>
#include <string>

#include "server/cli/commands.h"
#include "server/cli/names.h"
#include "server/cli/report.h"

namespace nomen::daemon_cli {
namespace {

constexpr Flag kNameFlag = {"NAME", "", "Whose keys, such as a team's", Times::kOnce};
constexpr Flag kToFlag = {"--to", "IDENTITY", "The grantee", Times::kAny};
constexpr Flag kFromFileFlag = {"--from-file", "LIST",
                                "The grantees, in a list or CSV file, or - to read it"};

Status Grant(const Context& context) {
  NOMEN_ASSIGN(const std::string name, NameAsTyped(context.arguments.Get("NAME")));
  NOMEN_ASSIGN(const Names grantees, NamesFrom(context, "--to"));
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  v1::GrantRequest request;
  request.set_name(name);
  request.set_history(context.arguments.Has("--history"));
  Report report(context.format, kChangeWasMade);
  report.Section("grants");
  const auto print = [&](const v1::GrantResponse& response) -> Status {
    for (const v1::Granted& each : response.results()) {
      const std::string& first = each.first_period();
      NOMEN_TRY(report.Row(
          each.grantee() + " may fetch the keys of " + name +
              (first == "forever" ? "" : " from " + first + " on") +
              (each.changed() ? ".\n" : ", as before.\n"),
          {{"grantee", each.grantee()}, {"first_period", first}, {"changed", each.changed()}}));
    }
    return {};
  };
  NOMEN_TRY(client.Stream<v1::GrantResponse>(
      "Grant", InBatches(grantees, request, *request.mutable_grantees()), print));
  return report.Finish({{"name", name}, {"history", request.history()}});
}

Status Ungrant(const Context& context) {
  NOMEN_ASSIGN(const std::string name, NameAsTyped(context.arguments.Get("NAME")));
  NOMEN_ASSIGN(const Names grantees, NamesFrom(context, "--to"));
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  v1::UngrantRequest request;
  request.set_name(name);
  Report report(context.format, kChangeWasMade);
  report.Section("grants");
  std::optional<v1::Delivered> delivered;
  Remarks absent;
  const auto print = [&](const v1::UngrantResponse& response) -> Status {
    if (response.has_delivered()) delivered = response.delivered();
    for (const v1::Ungranted& each : response.results()) {
      if (!each.existed()) {
        absent.Add("warning: " + each.grantee() + " had no grant of " + name +
                   "; check the spelling");
      }
      NOMEN_TRY(report.Row(
          each.existed() ? each.grantee() + " may no longer fetch the keys of " + name + ".\n" : "",
          {{"grantee", each.grantee()}, {"existed", each.existed()}}));
    }
    return {};
  };
  NOMEN_TRY(client.Stream<v1::UngrantResponse>(
      "Ungrant", InBatches(grantees, request, *request.mutable_grantees()), print));
  absent.Finish();
  report.Section("delivered");
  if (delivered) NOMEN_TRY(report.Row(TextOf(*delivered) + "\n", MembersOf(*delivered)));
  return report.Finish({{"name", name}});
}

}  // namespace

Command GrantCommand() {
  return {.name = "grant",
          .summary = "Let an identity fetch the keys of another name, such as a team's",
          .details =
              "The grant reaches from the current period on. It lets the grantee read, not sign, "
              "and grants do not chain. Granting again takes --history as it is given, and "
              "confirms a grant that a restore suspended.",
          .flags = WithAdminFlags({kNameFlag,
                                   kToFlag,
                                   kFromFileFlag,
                                   kColumnFlag,
                                   {"--history", "", "The keys of earlier periods too"},
                                   kJsonFlag}),
          .examples = {"nomend grant finance@example.com --to bob@example.com",
                       "nomend grant finance@example.com --from-file finance.csv --history"},
          .run = WithContext(Grant)};
}

Command UngrantCommand() {
  return {.name = "ungrant",
          .summary = "End a grant",
          .details = "Keys that were already delivered keep working, and it says until when.",
          .flags = WithAdminFlags({kNameFlag, kToFlag, kFromFileFlag, kColumnFlag, kJsonFlag}),
          .examples = {"nomend ungrant finance@example.com --to bob@example.com"},
          .run = WithContext(Ungrant)};
}

}  // namespace nomen::daemon_cli
