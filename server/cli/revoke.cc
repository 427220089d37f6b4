// `nomend revoke`.

#include <algorithm>
#include <string>

#include "core/base/hex.h"
#include "server/admin/messages.h"
#include "server/cli/commands.h"
#include "server/cli/names.h"
#include "server/cli/report.h"

namespace nomen::daemon_cli {
namespace {

std::string TextOf(const v1::Revoked& revoked) {
  std::string what = revoked.identity();
  if (!revoked.device().empty()) {
    what = "device " + revoked.device() + (what.empty() ? "" : " of " + what);
  }
  std::string text = revoked.already() ? "Already revoked: " + what : "Revoked " + what;
  if (revoked.device().empty() && !revoked.already()) {
    text += ", with " + Counted(revoked.devices(), "device") + ", " +
            Counted(revoked.invites(), "invite") + " and " + Counted(revoked.grants(), "grant");
  }
  text += ".\n";
  for (const v1::Delivered& each : revoked.delivered()) {
    text += "  " + daemon_cli::TextOf(each) + "\n";
  }
  for (const std::string& each : revoked.siblings()) {
    text += "  The same certificate key enrolled device " + each + ", which still works.\n";
  }
  return text;
}

std::string JsonOf(const v1::Revoked& revoked) {
  std::string delivered;
  for (const v1::Delivered& each : revoked.delivered()) {
    delivered.append(delivered.empty() ? "" : ",").append(JsonObject(MembersOf(each)));
  }
  const Members members = {
      MemberIf(!revoked.identity().empty(), "identity", revoked.identity()),
      MemberIf(!revoked.device().empty(), "device", revoked.device()),
      {"known", revoked.known()},
      {"already", revoked.already()},
      {"devices", uint64_t{revoked.devices()}},
      {"invites", uint64_t{revoked.invites()}},
      {"grants", uint64_t{revoked.grants()}},
      {"siblings", Names(revoked.siblings().begin(), revoked.siblings().end())}};
  return WithMember(JsonObject(members), "delivered", "[" + delivered + "]");
}

template <typename Response>
Status Send(const Context& context, std::string_view method, const AdminClient::Source& requests) {
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  Report report(context.format, kChangeWasMade);
  report.Section("revoked");
  Remarks unknown;
  NOMEN_TRY(client.Stream<Response>(method, requests, [&](const Response& response) -> Status {
    for (const v1::Revoked& each : response.results()) {
      if (!each.known() && each.device().empty()) {
        unknown.Add("warning: there was no record of " + each.identity() +
                    "; if that is a typing error, the one that you meant is NOT revoked");
      }
      NOMEN_TRY(report.Row(report.json() ? JsonOf(each) : TextOf(each)));
    }
    return {};
  }));
  NOMEN_TRY(report.Finish());
  unknown.Finish();
  Remark(
      "Others learn of it with `nomen fetch`, or from the list that `nomend revocations` prints.");
  return {};
}

Status RevokeIdentities(const Context& context) {
  NOMEN_ASSIGN(const Names names, NamesFrom(context, "IDENTITY"));
  // An id is a valid name too, and revoking that would leave the device working.
  const auto id = std::ranges::find_if(
      names, [](const std::string& name) { return admin::ParseDeviceId(name).ok(); });
  if (id != names.end() && !context.arguments.Has("--force")) {
    return Error(Code::kInvalidInput, *id + " looks like the id of a device, so nothing was done",
                 "use --device or --device-file; if it really is an identity, add --force");
  }
  v1::RevokeIdentitiesRequest request;
  return Send<v1::RevokeIdentitiesResponse>(
      context, "RevokeIdentities", InBatches(names, request, *request.mutable_identities()));
}

Result<Names> DevicesFrom(const Context& context) {
  Names ids;
  if (context.arguments.Has("--device-file")) {
    NOMEN_ASSIGN(const List list, ListFrom(context, "--device-file", /*refuse_repeats=*/false));
    for (size_t i = 0; i < list.names.size(); ++i) {
      const Result<trust::DeviceId> id = admin::ParseDeviceId(list.names[i].text());
      if (!id.ok()) {
        return Error(id.code(), "line " + std::to_string(list.lines[i]) + ": " + id.error().message,
                     "for a list of identities, use --from-file");
      }
      ids.push_back(ToHex(id->bytes));
    }
  }
  for (const std::string& typed : context.arguments.All("--device")) {
    NOMEN_ASSIGN(const trust::DeviceId id, admin::ParseDeviceId(typed));
    if (std::ranges::find(ids, ToHex(id.bytes)) == ids.end()) ids.push_back(ToHex(id.bytes));
  }
  return ids;
}

Status Revoke(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  NOMEN_TRY(arguments.AtMostOneOf({"IDENTITY", "--from-file", "--device", "--device-file"}));
  if (arguments.Has("IDENTITY") || arguments.Has("--from-file")) return RevokeIdentities(context);
  NOMEN_ASSIGN(const Names ids, DevicesFrom(context));
  if (ids.empty()) {
    return Error(Code::kInvalidInput, "there is nothing to revoke",
                 "give IDENTITY, --device, --from-file or --device-file");
  }
  v1::RevokeDevicesRequest request;
  request.set_force(arguments.Has("--force"));
  return Send<v1::RevokeDevicesResponse>(context, "RevokeDevices",
                                         InBatches(ids, request, *request.mutable_devices()));
}

}  // namespace

Command RevokeCommand() {
  return {.name = "revoke",
          .summary = "Stop an identity or one device from getting any more keys",
          .details =
              "Revoking an identity stops its devices and invites, the grants to it and of it, and "
              "its enrolment by any proof, until it is invited again. Revoking a device is for "
              "ever, and leaves the identity's other devices alone.\n\n"
              "Keys that were already delivered keep working, and it says until when.",
          .flags = WithAdminFlags(
              {{"IDENTITY", "", "Whom to revoke"},
               {"--from-file", "LIST", "Each identity of a list or CSV file, or - to read it"},
               {"--device", "ID", "A device, as `nomend list devices` shows it", Times::kAny},
               {"--device-file", "LIST", "Each device id of a list or CSV file"},
               kColumnFlag,
               {"--force", "", "Take a device that is not known, or a name that looks like an id"},
               kJsonFlag}),
          .examples = {"nomend revoke bob@example.com", "nomend revoke --from-file leavers.csv",
                       "nomend revoke --device \"$id\""},
          .run = WithContext(Revoke)};
}

}  // namespace nomen::daemon_cli
