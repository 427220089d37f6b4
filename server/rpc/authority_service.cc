#include <functional>
#include <utility>

#include "core/base/check.h"
#include "nomen/v1/authority.grpc.pb.h"
#include "proto/status.h"
#include "server/rpc/services.h"

namespace nomen::rpc {
namespace {

using Call = grpc::CallbackServerContext;

class AuthorityService final : public v1::AuthorityService::CallbackService {
 public:
  AuthorityService(authority::Authority& authority, WorkerPool& pool)
      : authority_(authority), pool_(pool) {}

  grpc::ServerUnaryReactor* GetBundle(Call* call, const v1::GetBundleRequest*,
                                      v1::GetBundleResponse* response) override {
    return Dispatch(call, [this, response] {
      response->set_bundle(std::string(AsText(authority_.CurrentBundle().bytes())));
      return Status();
    });
  }

  grpc::ServerUnaryReactor* Enroll(Call* call, const v1::EnrollRequest* request,
                                   v1::EnrollResponse* response) override {
    return Exchange(call, &authority::Authority::Enrol, request, response);
  }

  grpc::ServerUnaryReactor* GetKeys(Call* call, const v1::GetKeysRequest* request,
                                    v1::GetKeysResponse* response) override {
    return Exchange(call, &authority::Authority::Issue, request, response);
  }

 private:
  using Operation = Result<Bytes> (authority::Authority::*)(trust::SignedRequest);

  template <typename Request, typename Response>
  grpc::ServerUnaryReactor* Exchange(Call* call, Operation operation, const Request* request,
                                     Response* response) {
    return Dispatch(call, [this, operation, request, response]() -> Status {
      NOMEN_ASSIGN(const Bytes reply, (authority_.*operation)({AsBytes(request->body()),
                                                               AsBytes(request->signature())}));
      response->set_sealed_reply(reply.data(), reply.size());
      return {};
    });
  }

  // gRPC keeps the call and its messages until Finish, even if the caller has gone.
  grpc::ServerUnaryReactor* Dispatch(Call* call, std::function<Status()> handle) {
    grpc::ServerUnaryReactor* reactor = call->DefaultReactor();
    const Status queued = pool_.Submit([call, reactor, handle = std::move(handle)] {
      // Under overload, working for callers who have given up would make more of them do so.
      reactor->Finish(call->IsCancelled() ? grpc::Status::CANCELLED : ToGrpcStatus(handle()));
    });
    if (!queued.ok()) reactor->Finish(ToGrpcStatus(queued));
    return reactor;
  }

  authority::Authority& authority_;
  WorkerPool& pool_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewAuthorityService(authority::Authority& authority,
                                                   WorkerPool& pool) {
  return std::make_unique<AuthorityService>(authority, pool);
}

}  // namespace nomen::rpc
