// What each call of admin.proto does, told apart by its types. These only translate; the rules are
// in server/authority and server/audit. The caller flushes the responses after a success.

#ifndef NOMEN_SERVER_ADMIN_HANDLERS_H_
#define NOMEN_SERVER_ADMIN_HANDLERS_H_

#include "nomen/v1/admin.pb.h"
#include "server/admin/call.h"

namespace nomen::admin {

// status.cc. The first leaves listen_address to the caller.
Status Handle(const Call& call, const v1::GetStatusRequest& request, v1::GetStatusResponse& out);
Status Handle(const Call& call, const v1::AdminServiceGetBundleRequest& request,
              v1::AdminServiceGetBundleResponse& out);
Status Handle(const Call& call, const v1::AdminServiceGetRevocationsRequest& request,
              Responses<v1::AdminServiceGetRevocationsResponse>& out);

// acts.cc
Status Handle(const Call& call, const v1::CreateInviteRequest& request,
              v1::CreateInviteResponse& out);
Status Handle(const Call& call, const Requests<v1::CreateInvitesRequest>& next,
              Responses<v1::CreateInvitesResponse>& out);
Status Handle(const Call& call, const Requests<v1::CancelInvitesRequest>& next,
              Responses<v1::CancelInvitesResponse>& out);
Status Handle(const Call& call, const Requests<v1::SetPrefetchRequest>& next,
              v1::SetPrefetchResponse& out);
Status Handle(const Call& call, const Requests<v1::GrantRequest>& next,
              Responses<v1::GrantResponse>& out);
Status Handle(const Call& call, const Requests<v1::UngrantRequest>& next,
              Responses<v1::UngrantResponse>& out);
Status Handle(const Call& call, const Requests<v1::RevokeIdentitiesRequest>& next,
              Responses<v1::RevokeIdentitiesResponse>& out);
Status Handle(const Call& call, const Requests<v1::RevokeDevicesRequest>& next,
              Responses<v1::RevokeDevicesResponse>& out);
Status Handle(const Call& call, const v1::RotateRequest& request,
              Responses<v1::RotateResponse>& out);
Status Handle(const Call& call, const v1::RetireRequest& request, v1::RetireResponse& out);

// listing.cc
Status Handle(const Call& call, const v1::ListIdentitiesRequest& request,
              Responses<v1::ListIdentitiesResponse>& out);
Status Handle(const Call& call, const v1::ListDevicesRequest& request,
              Responses<v1::ListDevicesResponse>& out);
Status Handle(const Call& call, const v1::ListInvitesRequest& request,
              Responses<v1::ListInvitesResponse>& out);
Status Handle(const Call& call, const v1::ListGrantsRequest& request,
              Responses<v1::ListGrantsResponse>& out);

// audit.cc
Status Handle(const Call& call, const v1::ReadAuditRequest& request,
              Responses<v1::ReadAuditResponse>& out);
Status Handle(const Call& call, const Requests<v1::VerifyAuditRequest>& next,
              v1::VerifyAuditResponse& out);
Status Handle(const Call& call, const v1::ExportAuditRequest& request,
              Responses<v1::ExportAuditResponse>& out);
Status Handle(const Call& call, const v1::PruneAuditRequest& request, v1::PruneAuditResponse& out);

}  // namespace nomen::admin

#endif  // NOMEN_SERVER_ADMIN_HANDLERS_H_
