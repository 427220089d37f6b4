// Binds the handlers of server/admin to gRPC.

#include <concepts>
#include <utility>

#include "core/base/check.h"
#include "nomen/v1/admin.grpc.pb.h"
#include "proto/status.h"
#include "server/admin/handlers.h"
#include "server/admin/messages.h"
#include "server/profile/cpu_profile.h"
#include "server/rpc/caller.h"
#include "server/rpc/services.h"

namespace nomen::rpc {
namespace {

using Rpc = grpc::ServerContext;
template <typename Response, typename Request>
using Stream = grpc::ServerReaderWriter<Response, Request>;

Error Gone() { return {Code::kUnavailable, "the call was cancelled"}; }

// Each side of a call is one message, or a stream of them.
template <std::derived_from<google::protobuf::Message> Request>
const Request& Input(const Request* request) {
  return *request;
}

template <typename Request>
admin::Requests<Request> Input(grpc::ServerReader<Request>* stream) {
  return [stream](Request& request) { return stream->Read(&request); };
}

template <typename Response, typename Request>
admin::Requests<Request> Input(Stream<Response, Request>* stream) {
  return [stream](Request& request) { return stream->Read(&request); };
}

template <typename In, std::derived_from<google::protobuf::Message> Response>
Status Answer(const admin::Call& call, const In& in, Response* response) {
  return admin::Handle(call, in, *response);
}

template <typename In, template <typename...> typename Writer, typename Response, typename... Rest>
Status Answer(const admin::Call& call, const In& in, Writer<Response, Rest...>* stream) {
  admin::Responses<Response> out(
      [stream](const Response& response) { return stream->Write(response) ? Status() : Gone(); });
  NOMEN_TRY(admin::Handle(call, in, out));
  return out.Flush();
}

class AdminService final : public v1::AdminService::Service {
 public:
  AdminService(authority::Authority& authority, std::string listen_address)
      : authority_(authority), listen_address_(std::move(listen_address)) {}

  grpc::Status GetStatus(Rpc* rpc, const v1::GetStatusRequest* in,
                         v1::GetStatusResponse* out) override {
    out->set_listen_address(listen_address_);
    return Serve(*rpc, in, out);
  }
  grpc::Status GetBundle(Rpc* rpc, const v1::AdminServiceGetBundleRequest* in,
                         v1::AdminServiceGetBundleResponse* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status GetRevocations(
      Rpc* rpc, const v1::AdminServiceGetRevocationsRequest* in,
      grpc::ServerWriter<v1::AdminServiceGetRevocationsResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status CreateInvite(Rpc* rpc, const v1::CreateInviteRequest* in,
                            v1::CreateInviteResponse* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status CreateInvites(
      Rpc* rpc, Stream<v1::CreateInvitesResponse, v1::CreateInvitesRequest>* both) override {
    return Serve(*rpc, both, both);
  }
  grpc::Status CancelInvites(
      Rpc* rpc, Stream<v1::CancelInvitesResponse, v1::CancelInvitesRequest>* both) override {
    return Serve(*rpc, both, both);
  }
  grpc::Status SetPrefetch(Rpc* rpc, grpc::ServerReader<v1::SetPrefetchRequest>* in,
                           v1::SetPrefetchResponse* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status Grant(Rpc* rpc, Stream<v1::GrantResponse, v1::GrantRequest>* both) override {
    return Serve(*rpc, both, both);
  }
  grpc::Status Ungrant(Rpc* rpc, Stream<v1::UngrantResponse, v1::UngrantRequest>* both) override {
    return Serve(*rpc, both, both);
  }
  grpc::Status RevokeIdentities(
      Rpc* rpc, Stream<v1::RevokeIdentitiesResponse, v1::RevokeIdentitiesRequest>* both) override {
    return Serve(*rpc, both, both);
  }
  grpc::Status RevokeDevices(
      Rpc* rpc, Stream<v1::RevokeDevicesResponse, v1::RevokeDevicesRequest>* both) override {
    return Serve(*rpc, both, both);
  }
  grpc::Status Rotate(Rpc* rpc, const v1::RotateRequest* in,
                      grpc::ServerWriter<v1::RotateResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status Retire(Rpc* rpc, const v1::RetireRequest* in, v1::RetireResponse* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status ListIdentities(Rpc* rpc, const v1::ListIdentitiesRequest* in,
                              grpc::ServerWriter<v1::ListIdentitiesResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status ListDevices(Rpc* rpc, const v1::ListDevicesRequest* in,
                           grpc::ServerWriter<v1::ListDevicesResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status ListInvites(Rpc* rpc, const v1::ListInvitesRequest* in,
                           grpc::ServerWriter<v1::ListInvitesResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status ListGrants(Rpc* rpc, const v1::ListGrantsRequest* in,
                          grpc::ServerWriter<v1::ListGrantsResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status ReadAudit(Rpc* rpc, const v1::ReadAuditRequest* in,
                         grpc::ServerWriter<v1::ReadAuditResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status VerifyAudit(Rpc* rpc, grpc::ServerReader<v1::VerifyAuditRequest>* in,
                           v1::VerifyAuditResponse* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status ExportAudit(Rpc* rpc, const v1::ExportAuditRequest* in,
                           grpc::ServerWriter<v1::ExportAuditResponse>* out) override {
    return Serve(*rpc, in, out);
  }
  grpc::Status PruneAudit(Rpc* rpc, const v1::PruneAuditRequest* in,
                          v1::PruneAuditResponse* out) override {
    return Serve(*rpc, in, out);
  }

  grpc::Status TakeCpuProfile(Rpc* rpc, const v1::TakeCpuProfileRequest* in,
                              v1::TakeCpuProfileResponse* out) override {
    const std::chrono::seconds duration = admin::DurationOf(in->duration_seconds());
    const Result<Bytes> taken = profile::TakeCpuProfile(
        duration, [&] { return authority_.AuditProfile({CallerName(*rpc)}, duration); },
        [&] { return rpc->IsCancelled(); });
    if (!taken.ok()) return ToGrpcStatus(taken.error());
    out->set_profile(taken->data(), taken->size());
    return grpc::Status::OK;
  }

 private:
  template <typename In, typename Out>
  grpc::Status Serve(const Rpc& rpc, In* in, Out* out) {
    const admin::Call call{
        authority_, {CallerName(rpc)}, [&] { return rpc.IsCancelled() ? Gone() : Status(); }};
    return ToGrpcStatus(Answer(call, Input(in), out));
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
