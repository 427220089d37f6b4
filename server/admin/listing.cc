// An altered row may hold anything, and a protobuf string must be UTF-8, so text goes through
// Printable.

#include "server/authority/listing.h"

#include <optional>
#include <string>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/base/printable.h"
#include "server/admin/handlers.h"
#include "server/admin/messages.h"

namespace nomen::admin {
namespace {

void FillEntry(v1::IdentityEntry& out, const authority::IdentityEntry& entry) {
  out.set_identity(Printable(entry.identity));
  out.set_holder(entry.holder);
  out.set_prefetch(entry.prefetch);
  if (entry.floor) Fill(*out.mutable_floor(), *entry.floor);
  if (entry.revoked) out.set_revoked(SecondsOf(*entry.revoked));
  out.set_issuer(Printable(entry.issuer));
  out.set_subject(Printable(entry.subject));
}

void FillEntry(v1::DeviceEntry& out, const authority::DeviceEntry& entry) {
  out.set_device(ToHex(entry.id.bytes));
  out.set_identity(Printable(entry.identity));
  out.set_proof(std::string(entry.proof));
  out.set_enrolled(SecondsOf(entry.enrolled));
  if (entry.expires) out.set_expires(SecondsOf(*entry.expires));
  if (entry.revoked) out.set_revoked(SecondsOf(*entry.revoked));
}

void FillEntry(v1::InviteEntry& out, const authority::InviteEntry& entry) {
  out.set_number(entry.number);
  out.set_identity(Printable(entry.identity));
  out.set_created(SecondsOf(entry.created));
  out.set_expires(SecondsOf(entry.expires));
}

void FillEntry(v1::GrantEntry& out, const authority::GrantEntry& entry) {
  out.set_name(Printable(entry.name));
  out.set_grantee(Printable(entry.grantee));
  out.set_created(SecondsOf(entry.created));
  out.set_history(entry.history);
}

template <typename Entry, typename Response>
Status List(const Call& call, const std::string& identity,
            Status (*list)(authority::Context&, const std::optional<Identity>&,
                           const std::function<Status(const Entry&)>&),
            Responses<Response>& out) {
  std::optional<Identity> only;
  if (!identity.empty()) {
    NOMEN_ASSIGN(only, Identity::Parse(identity));
  }
  return list(call.context(), only, [&](const Entry& entry) {
    auto& result = *out->add_entries();
    FillEntry(result, entry);
    result.set_state(std::string(authority::StateName(entry.state)));
    return out.Added(result);
  });
}

}  // namespace

Status Handle(const Call& call, const v1::ListIdentitiesRequest& request,
              Responses<v1::ListIdentitiesResponse>& out) {
  return List(call, request.identity(), authority::ListIdentities, out);
}

Status Handle(const Call& call, const v1::ListDevicesRequest& request,
              Responses<v1::ListDevicesResponse>& out) {
  return List(call, request.identity(), authority::ListDevices, out);
}

Status Handle(const Call& call, const v1::ListInvitesRequest& request,
              Responses<v1::ListInvitesResponse>& out) {
  return List(call, request.identity(), authority::ListInvites, out);
}

Status Handle(const Call& call, const v1::ListGrantsRequest& request,
              Responses<v1::ListGrantsResponse>& out) {
  return List(call, request.identity(), authority::ListGrants, out);
}

}  // namespace nomen::admin
