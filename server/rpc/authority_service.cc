// It polls a completion queue of its own. The threads behind gRPC 1.51's callback API sleep for
// 100 ms after each idle second, and pass every call through one thread more.

#include <grpcpp/server_builder.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "nomen/v1/authority.grpc.pb.h"
#include "proto/status.h"
#include "server/rpc/services.h"

namespace nomen::rpc {
namespace {

using authority::Authority;
using Methods = v1::AuthorityService::AsyncService;

// TLS and HTTP/2 are about this small a part of a request's work.
constexpr unsigned kCoresForEachPoller = 4;

struct Desk {
  Authority& authority;
  WorkerPool& pool;
  Methods methods = {};
  std::unique_ptr<grpc::ServerCompletionQueue> queue = {};
};

Status Answer(Authority& authority, const v1::GetBundleRequest&, v1::GetBundleResponse& response) {
  response.set_bundle(std::string(AsText(authority.CurrentBundle().bytes())));
  return {};
}

Status Answer(Authority& authority, const v1::EnrollRequest& request,
              v1::EnrollResponse& response) {
  NOMEN_ASSIGN(const Bytes reply,
               authority.Enrol({AsBytes(request.body()), AsBytes(request.signature())}));
  response.set_sealed_reply(reply.data(), reply.size());
  return {};
}

Status Answer(Authority& authority, const v1::GetKeysRequest& request,
              v1::GetKeysResponse& response) {
  NOMEN_ASSIGN(const Bytes reply,
               authority.Issue({AsBytes(request.body()), AsBytes(request.signature())}));
  response.set_sealed_reply(reply.data(), reply.size());
  return {};
}

// The queue owns a call through its tag, except while a worker has it.
class Call {
 public:
  virtual ~Call() = default;

  // The request has arrived, or the reply has left. False if the call is then over.
  virtual bool Advance() = 0;
};

template <typename Request, typename Response, auto kAwait>
class UnaryCall final : public Call {
 public:
  static void Await(Desk& desk) {
    auto* call = new UnaryCall(desk);
    (desk.methods.*kAwait)(&call->context_, &call->request_, &call->writer_, desk.queue.get(),
                           desk.queue.get(), call->tag());
  }

  bool Advance() override {
    if (std::exchange(arrived_, true)) return false;
    // The server cannot finish shutting down while this call lives, so the queue is still open.
    Await(desk_);
    const Status queued = desk_.pool.Submit([this] { Work(); });
    if (!queued.ok()) writer_.FinishWithError(ToGrpcStatus(queued), tag());
    return true;
  }

 private:
  explicit UnaryCall(Desk& desk) : desk_(desk) {}

  Call* tag() { return this; }

  void Work() {
    Response response;
    // Under overload, working for callers who have given up would make more of them do so.
    const grpc::Status status = context_.deadline() < std::chrono::system_clock::now()
                                    ? grpc::Status::CANCELLED
                                    : ToGrpcStatus(Answer(desk_.authority, request_, response));
    request_ = Request();  // A peer that does not read keeps the call, but not this with it.
    writer_.Finish(response, status, tag());
  }

  Desk& desk_;
  grpc::ServerContext context_;
  Request request_;
  grpc::ServerAsyncResponseWriter<Response> writer_{&context_};
  bool arrived_ = false;
};

class QueuedService final : public AuthorityService {
 public:
  QueuedService(grpc::ServerBuilder& builder, Authority& authority, WorkerPool& pool)
      : desk_{authority, pool} {
    builder.RegisterService(&desk_.methods);
    desk_.queue = builder.AddCompletionQueue();
  }

  void Stop() override {
    desk_.queue->Shutdown();
    for (std::thread& poller : pollers_) poller.join();
    Poll();  // The queue must be emptied even if the server never started.
  }

  void Start() override {
    const unsigned count = std::max(1U, std::thread::hardware_concurrency() / kCoresForEachPoller);
    for (unsigned i = 0; i < count; ++i) {
      UnaryCall<v1::GetBundleRequest, v1::GetBundleResponse, &Methods::RequestGetBundle>::Await(
          desk_);
      UnaryCall<v1::EnrollRequest, v1::EnrollResponse, &Methods::RequestEnroll>::Await(desk_);
      UnaryCall<v1::GetKeysRequest, v1::GetKeysResponse, &Methods::RequestGetKeys>::Await(desk_);
      pollers_.emplace_back(&QueuedService::Poll, this);
    }
  }

 private:
  void Poll() const {
    void* tag = nullptr;
    bool ok = false;
    while (desk_.queue->Next(&tag, &ok)) {
      auto* call = static_cast<Call*>(tag);
      if (!ok || !call->Advance()) delete call;
    }
  }

  Desk desk_;
  std::vector<std::thread> pollers_;
};

}  // namespace

std::unique_ptr<AuthorityService> AuthorityService::AddTo(grpc::ServerBuilder& builder,
                                                          Authority& authority, WorkerPool& pool) {
  return std::make_unique<QueuedService>(builder, authority, pool);
}

}  // namespace nomen::rpc
