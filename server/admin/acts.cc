#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "server/admin/handlers.h"
#include "server/admin/messages.h"
#include "server/authority/generations.h"
#include "server/authority/grant.h"
#include "server/authority/invite.h"
#include "server/authority/revoke.h"

namespace nomen::admin {
namespace {

template <typename Request, typename Item>
struct WholeList {
  Request first;
  std::vector<Item> items;
};

template <typename Request, typename Item>
Result<WholeList<Request, Item>> Receive(const Requests<Request>& next,
                                         const v1::NameBatch& (Request::*batch)() const,
                                         Result<Item> (*parse)(std::string_view)) {
  const Error uneven(Code::kInvalidInput,
                     "the list does not have as many names as it said, so nothing was done");
  WholeList<Request, Item> list;
  const size_t total = next(list.first) ? (list.first.*batch)().total() : 0;
  if (total == 0 || total > authority::kMaxListSize) {
    return Error(Code::kInvalidInput,
                 "a list has from 1 to " + std::to_string(authority::kMaxListSize) + " names");
  }
  list.items.reserve(total);
  Request request = list.first;
  do {
    for (const std::string& name : (request.*batch)().names()) {
      if (list.items.size() == total) return uneven;
      Result<Item> item = parse(name);
      if (!item.ok()) {
        return Error(item.code(),
                     "name " + std::to_string(list.items.size() + 1) + ": " + item.error().message,
                     item.error().hint);
      }
      list.items.push_back(*std::move(item));
    }
  } while (next(request));
  if (list.items.size() != total) return uneven;
  return list;
}

template <typename Request>
authority::InviteTerms TermsOf(const Request& request) {
  authority::InviteTerms terms;
  if (request.has_ttl_seconds()) terms.lifetime = DurationOf(request.ttl_seconds());
  if (request.has_prefetch()) terms.prefetch = request.prefetch();
  terms.same_holder = request.same_holder();
  return terms;
}

void FillInvite(v1::CreateInviteResponse& out, const Identity& identity,
                const authority::Invitation& invitation) {
  out.set_invite(std::string(AsText(invitation.invite.Text().Expose())));
  out.set_identity(identity.text());
  out.set_expires(SecondsOf(invitation.expires));
  out.set_reinstated(invitation.reinstated);
  if (invitation.floor) Fill(*out.mutable_floor(), *invitation.floor);
}

void FillDelivered(v1::Delivered& out, const std::string& name, const Period& last) {
  out.set_name(name);
  out.set_last_period(last.text());
  if (const std::optional<Time> end = last.end()) out.set_until(SecondsOf(*end));
}

void FillRevoked(v1::Revoked& out, const authority::Revoked& revoked) {
  out.set_identity(revoked.identity);
  out.set_known(revoked.known);
  out.set_already(revoked.already);
  out.set_devices(revoked.devices);
  out.set_invites(revoked.invites);
  out.set_grants(revoked.grants);
  for (const authority::Delivered& each : revoked.delivered) {
    FillDelivered(*out.add_delivered(), each.name, each.last);
  }
  for (const trust::DeviceId& each : revoked.siblings) out.add_siblings(ToHex(each.bytes));
}

}  // namespace

Status Handle(const Call& call, const v1::CreateInviteRequest& request,
              v1::CreateInviteResponse& out) {
  NOMEN_ASSIGN(const Identity identity, Identity::Parse(request.identity()));
  NOMEN_ASSIGN(const auto made,
               authority::Invite(call.context(), call.by, {&identity, 1}, TermsOf(request)));
  FillInvite(out, identity, made.front());
  return {};
}

Status Handle(const Call& call, const Requests<v1::CreateInvitesRequest>& next,
              Responses<v1::CreateInvitesResponse>& out) {
  NOMEN_ASSIGN(const auto list,
               Receive(next, &v1::CreateInvitesRequest::identities, Identity::Parse));
  NOMEN_ASSIGN(const auto made,
               authority::Invite(call.context(), call.by, list.items, TermsOf(list.first)));
  for (size_t i = 0; i < made.size(); ++i) {
    v1::CreateInviteResponse& result = *out->add_invites();
    FillInvite(result, list.items[i], made[i]);
    NOMEN_TRY(out.Added(result));
  }
  return {};
}

Status Handle(const Call& call, const Requests<v1::CancelInvitesRequest>& next,
              Responses<v1::CancelInvitesResponse>& out) {
  NOMEN_ASSIGN(const auto list,
               Receive(next, &v1::CancelInvitesRequest::identities, Identity::Parse));
  NOMEN_ASSIGN(const auto counts, authority::CancelInvites(call.context(), call.by, list.items));
  for (size_t i = 0; i < counts.size(); ++i) {
    v1::CancelledInvites& result = *out->add_results();
    result.set_identity(list.items[i].text());
    result.set_count(counts[i]);
    NOMEN_TRY(out.Added(result));
  }
  return {};
}

Status Handle(const Call& call, const Requests<v1::SetPrefetchRequest>& next,
              v1::SetPrefetchResponse&) {
  NOMEN_ASSIGN(const auto list,
               Receive(next, &v1::SetPrefetchRequest::identities, Identity::Parse));
  return authority::SetPrefetch(call.context(), call.by, list.items, list.first.prefetch());
}

Status Handle(const Call& call, const Requests<v1::GrantRequest>& next,
              Responses<v1::GrantResponse>& out) {
  NOMEN_ASSIGN(const auto list, Receive(next, &v1::GrantRequest::grantees, Identity::Parse));
  NOMEN_ASSIGN(const Identity name, Identity::Parse(list.first.name()));
  NOMEN_ASSIGN(const auto granted,
               authority::Grant(call.context(), call.by, name, list.items, list.first.history()));
  for (size_t i = 0; i < granted.size(); ++i) {
    v1::Granted& result = *out->add_results();
    result.set_grantee(list.items[i].text());
    result.set_first_period(granted[i].first_period.text());
    result.set_changed(granted[i].changed);
    NOMEN_TRY(out.Added(result));
  }
  return {};
}

Status Handle(const Call& call, const Requests<v1::UngrantRequest>& next,
              Responses<v1::UngrantResponse>& out) {
  NOMEN_ASSIGN(const auto list, Receive(next, &v1::UngrantRequest::grantees, Identity::Parse));
  NOMEN_ASSIGN(const Identity name, Identity::Parse(list.first.name()));
  NOMEN_ASSIGN(const auto ended, authority::Ungrant(call.context(), call.by, name, list.items));
  if (ended.last_delivered) {
    FillDelivered(*out->mutable_delivered(), name.text(), *ended.last_delivered);
  }
  for (size_t i = 0; i < ended.existed.size(); ++i) {
    v1::Ungranted& result = *out->add_results();
    result.set_grantee(list.items[i].text());
    result.set_existed(ended.existed[i]);
    NOMEN_TRY(out.Added(result));
  }
  return {};
}

Status Handle(const Call& call, const Requests<v1::RevokeIdentitiesRequest>& next,
              Responses<v1::RevokeIdentitiesResponse>& out) {
  NOMEN_ASSIGN(const auto list,
               Receive(next, &v1::RevokeIdentitiesRequest::identities, Identity::Parse));
  NOMEN_ASSIGN(const auto revoked,
               authority::RevokeIdentities(call.context(), call.by, list.items));
  for (const authority::Revoked& each : revoked) {
    v1::Revoked& result = *out->add_results();
    FillRevoked(result, each);
    NOMEN_TRY(out.Added(result));
  }
  return {};
}

Status Handle(const Call& call, const Requests<v1::RevokeDevicesRequest>& next,
              Responses<v1::RevokeDevicesResponse>& out) {
  NOMEN_ASSIGN(const auto list, Receive(next, &v1::RevokeDevicesRequest::devices, ParseDeviceId));
  NOMEN_ASSIGN(const auto revoked,
               authority::RevokeDevices(call.context(), call.by, list.items, list.first.force()));
  for (size_t i = 0; i < revoked.size(); ++i) {
    v1::Revoked& result = *out->add_results();
    FillRevoked(result, revoked[i]);
    result.set_device(ToHex(list.items[i].bytes));
    NOMEN_TRY(out.Added(result));
  }
  return {};
}

Status Handle(const Call& call, const v1::RotateRequest&, Responses<v1::RotateResponse>& out) {
  NOMEN_ASSIGN(const authority::Rotation rotation, authority::Rotate(call.context(), call.by));
  out->set_generation(rotation.generation);
  out->set_old_in_use_until(SecondsOf(rotation.old_in_use_until));
  for (const authority::Prefetcher& each : rotation.prefetchers) {
    v1::Prefetcher& result = *out->add_prefetchers();
    result.set_identity(each.identity);
    result.set_device(ToHex(each.device.bytes));
    result.set_last_period(each.last.text());
    NOMEN_TRY(out.Added(result));
  }
  return {};
}

Status Handle(const Call& call, const v1::RetireRequest& request, v1::RetireResponse&) {
  return authority::Retire(call.context(), call.by, request.generation(),
                           {.force = request.force(), .compromised = request.compromised()});
}

}  // namespace nomen::admin
