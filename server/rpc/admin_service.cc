#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "nomen/v1/admin.grpc.pb.h"
#include "nomen/version.h"
#include "proto/status.h"
#include "server/authority/invite.h"
#include "server/profile/cpu_profile.h"
#include "server/rpc/services.h"

namespace nomen::rpc {
namespace {

std::chrono::seconds Saturated(uint64_t seconds) {
  constexpr uint64_t kLargest = std::numeric_limits<int64_t>::max();
  return std::chrono::seconds(std::min(seconds, kLargest));
}

class AdminService final : public v1::AdminService::Service {
 public:
  AdminService(authority::Authority& authority, std::string listen_address)
      : authority_(authority), listen_address_(std::move(listen_address)) {}

  grpc::Status GetStatus(grpc::ServerContext*, const v1::GetStatusRequest*,
                         v1::GetStatusResponse* response) override {
    return ToGrpcStatus(Describe(*response));
  }

  grpc::Status GetBundle(grpc::ServerContext*, const v1::AdminServiceGetBundleRequest*,
                         v1::AdminServiceGetBundleResponse* response) override {
    response->set_bundle(std::string(AsText(authority_.CurrentBundle().bytes())));
    return grpc::Status::OK;
  }

  grpc::Status CreateInvite(grpc::ServerContext*, const v1::CreateInviteRequest* request,
                            v1::CreateInviteResponse* response) override {
    return ToGrpcStatus(Invite(*request, *response));
  }

  grpc::Status TakeCpuProfile(grpc::ServerContext* call, const v1::TakeCpuProfileRequest* request,
                              v1::TakeCpuProfileResponse* response) override {
    const std::chrono::seconds duration = Saturated(request->duration_seconds());
    const Result<Bytes> taken = profile::TakeCpuProfile(
        duration, [&] { return authority_.AuditProfile({}, duration); },
        [&] { return call->IsCancelled(); });
    if (!taken.ok()) return ToGrpcStatus(taken.error());
    response->set_profile(taken->data(), taken->size());
    return grpc::Status::OK;
  }

 private:
  Status Describe(v1::GetStatusResponse& out) {
    const authority::Overview overview = authority_.Describe();
    const Bundle& bundle = overview.bundle;
    NOMEN_ASSIGN(const std::string_view simd_target, SimdTarget());
    NOMEN_ASSIGN(const Period period, Period::Containing(overview.now, bundle.period_length()));

    out.set_ready(overview.condition.healthy());
    if (overview.condition.store_fault) out.add_problems(*overview.condition.store_fault);
    for (const std::string& alarm : overview.condition.alarms) out.add_problems("alarm: " + alarm);
    out.set_version(std::string(Version()));
    out.set_simd_target(std::string(simd_target));
    out.set_fingerprint(bundle.fingerprint().text());
    out.set_parameter_set(std::string(ParameterSetName(bundle.parameter_set())));
    out.set_period_length(std::string(PeriodLengthName(bundle.period_length())));
    out.set_current_period(period.text());
    out.set_current_generation(bundle.contents().current().number);
    for (const trust::Address& each : bundle.contents().addresses) out.add_addresses(each.text());
    for (const std::string& domain : bundle.domains()) out.add_domains(domain);
    out.set_listen_address(listen_address_);
    out.set_bundle_serial(bundle.serial());
    out.set_bundle_refresh_by(bundle.refresh_by().time_since_epoch().count());
    if (overview.counts) {
      out.mutable_counts()->set_identities(overview.counts->identities);
      out.mutable_counts()->set_devices(overview.counts->devices);
      out.mutable_counts()->set_keys(overview.counts->keys);
    }
    out.set_unauthenticated_requests(overview.strangers_refused);
    return {};
  }

  Status Invite(const v1::CreateInviteRequest& request, v1::CreateInviteResponse& out) {
    NOMEN_ASSIGN(const Identity identity, Identity::Parse(request.identity()));
    authority::InviteTerms terms;
    if (request.has_ttl_seconds()) terms.lifetime = Saturated(request.ttl_seconds());
    if (request.has_prefetch()) terms.prefetch = request.prefetch();
    NOMEN_ASSIGN(const auto made,
                 authority::Invite(authority_.context(), {}, {&identity, 1}, terms));
    const authority::Invitation& invitation = made.front();
    out.set_invite(std::string(AsText(invitation.invite.Text().Expose())));
    out.set_identity(identity.text());
    out.set_expires(invitation.expires.time_since_epoch().count());
    return {};
  }

  authority::Authority& authority_;
  const std::string listen_address_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewAdminService(authority::Authority& authority,
                                               std::string listen_address) {
  return std::make_unique<AdminService>(authority, std::move(listen_address));
}

}  // namespace nomen::rpc
