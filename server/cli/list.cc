// `nomend list`.

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <variant>

#include "core/base/printable.h"
#include "server/cli/commands.h"
#include "server/cli/names.h"
#include "server/cli/report.h"

namespace nomen::daemon_cli {
namespace {

// A table is printed as it arrives, so its widths are fixed, and names come last.
struct Column {
  std::string_view member;
  size_t width;
};
constexpr size_t kTime = 20;
constexpr size_t kState = 9;

Members RowOf(const v1::IdentityEntry& entry) {
  return {{"identity", entry.identity()},
          {"state", entry.state()},
          {"holder", uint64_t{entry.holder()}},
          {"prefetch", uint64_t{entry.prefetch()}},
          MemberIf(entry.has_floor(), "floor", TextOf(entry.floor())),
          MemberIf(entry.has_revoked(), "revoked", TimeText(entry.revoked())),
          MemberIf(!entry.issuer().empty(), "issuer", entry.issuer()),
          MemberIf(!entry.subject().empty(), "subject", entry.subject())};
}

Members RowOf(const v1::DeviceEntry& entry) {
  return {{"device", entry.device()},
          {"identity", entry.identity()},
          {"state", entry.state()},
          {"proof", entry.proof()},
          {"enrolled", TimeText(entry.enrolled())},
          MemberIf(entry.has_expires(), "expires", TimeText(entry.expires())),
          MemberIf(entry.has_revoked(), "revoked", TimeText(entry.revoked()))};
}

// The number is text, since many readers of JSON would round it.
Members RowOf(const v1::InviteEntry& entry) {
  return {{"number", std::to_string(entry.number())},
          {"identity", entry.identity()},
          {"state", entry.state()},
          {"created", TimeText(entry.created())},
          {"expires", TimeText(entry.expires())}};
}

Members RowOf(const v1::GrantEntry& entry) {
  return {{"name", entry.name()},
          {"grantee", entry.grantee()},
          {"state", entry.state()},
          {"created", TimeText(entry.created())},
          {"history", entry.history()}};
}

std::string CellOf(const Members& members, std::string_view name) {
  const auto& value = std::ranges::find(members, name, &Member::name)->value;
  if (const auto* const text = std::get_if<std::string>(&value)) return Printable(*text);
  if (const auto* const number = std::get_if<uint64_t>(&value)) return std::to_string(*number);
  if (const auto* const truth = std::get_if<bool>(&value)) return *truth ? "yes" : "no";
  return "-";
}

// The headings, if there are no members.
std::string LineOf(std::initializer_list<Column> columns, const Members& members) {
  std::string line;
  for (const auto& [name, width] : columns) {
    const std::string cell = members.empty() ? std::string(name) : CellOf(members, name);
    line.append(cell).append(2 + width - std::min(width, cell.size()), ' ');
  }
  line.resize(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

struct Lister {
  template <typename Request, typename Response>
  Status Table(std::string_view name, std::string_view method,
               std::initializer_list<Column> columns) {
    if (!kind.empty() && kind != name) return {};
    report.Section(name);
    Request request;
    request.set_identity(identity);
    bool first = true;
    return client.Stream<Response>(
        method, AdminClient::Only(request), [&](const Response& response) -> Status {
          for (const auto& entry : response.entries()) {
            if (!state.empty() && entry.state() != state) continue;
            if (std::exchange(first, false) && !report.json()) {
              const std::string title = kind.empty() ? std::string(name) + ":\n" : "";
              NOMEN_TRY(report.Row((found ? "\n" : "") + title + LineOf(columns, {})));
            }
            found = true;
            const Members members = RowOf(entry);
            NOMEN_TRY(report.Row(report.json() ? JsonObject(members) : LineOf(columns, members)));
          }
          return {};
        });
  }

  const AdminClient& client;
  const std::string kind;
  const std::string identity;
  const std::string state;
  Report report;
  bool found = false;
};

Result<std::string> OneOf(const Context& context, std::string_view flag,
                          std::initializer_list<std::string_view> words) {
  std::string given = context.arguments.Get(flag);
  if (given.empty() || std::ranges::find(words, given) != words.end()) return given;
  std::string known;
  for (const std::string_view word : words) known.append(known.empty() ? "" : ", ").append(word);
  return Error(Code::kInvalidInput, std::string(flag) + " must be one of " + known);
}

Status ShowList(const Context& context) {
  NOMEN_ASSIGN(const std::string kind,
               OneOf(context, "KIND", {"identities", "devices", "invites", "grants"}));
  NOMEN_ASSIGN(const std::string state, OneOf(context, "--state",
                                              {"active", "revoked", "expired", "used", "cancelled",
                                               "suspended", "altered"}));
  std::string identity;
  if (context.arguments.Has("--identity")) {
    NOMEN_ASSIGN(identity, NameAsTyped(context.arguments.Get("--identity")));
  }
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  EndWhenOutputCloses();
  Lister lister{client, kind, identity, state, Report(context.format)};
  NOMEN_TRY(lister.Table<v1::ListIdentitiesRequest, v1::ListIdentitiesResponse>("identities",
                                                                                "ListIdentities",
                                                                                {{"state", kState},
                                                                                 {"holder", 6},
                                                                                 {"prefetch", 8},
                                                                                 {"floor", 13},
                                                                                 {"revoked", kTime},
                                                                                 {"identity", 0}}));
  NOMEN_TRY(lister.Table<v1::ListDevicesRequest, v1::ListDevicesResponse>("devices", "ListDevices",
                                                                          {{"device", 64},
                                                                           {"state", kState},
                                                                           {"proof", 11},
                                                                           {"enrolled", kTime},
                                                                           {"expires", kTime},
                                                                           {"identity", 0}}));
  NOMEN_TRY(lister.Table<v1::ListInvitesRequest, v1::ListInvitesResponse>("invites", "ListInvites",
                                                                          {{"number", 20},
                                                                           {"state", kState},
                                                                           {"created", kTime},
                                                                           {"expires", kTime},
                                                                           {"identity", 0}}));
  NOMEN_TRY(lister.Table<v1::ListGrantsRequest, v1::ListGrantsResponse>(
      "grants", "ListGrants",
      {{"state", kState}, {"created", kTime}, {"history", 7}, {"name", 30}, {"grantee", 0}}));
  if (!lister.found) Remark("There is nothing to list.");
  return lister.report.Finish();
}

}  // namespace

Command ListCommand() {
  return {.name = "list",
          .summary = "List identities, devices, invites and grants",
          .details =
              "Each has a state. \"altered\" means that its row fails its MAC: someone has written "
              "to the database, and the row gives no access.",
          .flags = WithAdminFlags(
              {{"KIND", "identities|devices|invites|grants", "Only these (default: all four)"},
               {"--identity", "ID", "Only those of one identity, with the grants to it and of it"},
               {"--state", "active|revoked|expired|used|cancelled|suspended|altered",
                "Only those in this state"},
               kJsonFlag}),
          .examples = {"nomend list --identity bob@example.com",
                       "nomend list invites --state active", "nomend list devices --json"},
          .run = WithContext(ShowList)};
}

}  // namespace nomen::daemon_cli
