// It polls a completion queue of its own. The threads behind gRPC 1.51's callback API sleep for
// 100 ms after each idle second, and pass every call through one thread more.

#include <grpcpp/server_builder.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "nomen/revocations.h"
#include "nomen/v1/authority.grpc.pb.h"
#include "proto/status.h"
#include "server/rpc/services.h"

namespace nomen::rpc {
namespace {

using authority::Authority;
using metrics::Method;
using Methods = v1::AuthorityService::AsyncService;

// TLS and HTTP/2 are about this small a part of a request's work.
constexpr unsigned kCoresForEachPoller = 4;
constexpr size_t kChunkSize = 32 << 10;

struct Office {
  Authority& authority;
  Desk desk;
  Methods methods = {};
  std::unique_ptr<grpc::ServerCompletionQueue> queue = {};
};

Status Answer(Authority& authority, const v1::GetBundleRequest&, v1::GetBundleResponse& response) {
  response.set_bundle(std::string(AsText(authority.CurrentBundle().bytes())));
  return {};
}

template <auto kOperation>
Status AnswerSigned(Authority& authority, const auto& request, auto& response) {
  NOMEN_ASSIGN(const Bytes reply,
               (authority.*kOperation)({AsBytes(request.body()), AsBytes(request.signature())}));
  response.set_sealed_reply(reply.data(), reply.size());
  return {};
}

Status Answer(Authority& authority, const v1::EnrollRequest& in, v1::EnrollResponse& out) {
  return AnswerSigned<&Authority::Enrol>(authority, in, out);
}

Status Answer(Authority& authority, const v1::GetKeysRequest& in, v1::GetKeysResponse& out) {
  return AnswerSigned<&Authority::Issue>(authority, in, out);
}

Status Answer(Authority& authority, const v1::GetHistoryRequest& in, v1::GetHistoryResponse& out) {
  return AnswerSigned<&Authority::History>(authority, in, out);
}

// The one way by which a call reaches the authority. The queue owns a call through its tag, except
// while a worker has it.
class Call {
 public:
  virtual ~Call() = default;

  // The request has arrived, or a write has ended. False if the call is then over.
  bool Advance() {
    if (arrived_) return Continue();
    arrived_ = std::chrono::steady_clock::now();
    // The server cannot finish shutting down while this call lives, so the queue is still open.
    AwaitAnother();
    peer_ = context_.peer();
    const Status admitted = office_.desk.Admit(peer_, RequestSize(), [this] { Work(); });
    if (!admitted.ok()) Conclude(ToGrpcStatus(admitted));
    return true;
  }

 protected:
  Call(Office& office, Method method) : office_(office), method_(method) {}

  virtual void AwaitAnother() = 0;
  virtual size_t RequestSize() const = 0;
  virtual Status Prepare() = 0;                        // On a worker.
  virtual void Reply(const grpc::Status& status) = 0;  // After it, the call may be gone.
  virtual bool Continue() { return false; }

  Call* tag() { return this; }

  Office& office_;
  grpc::ServerContext context_;

 private:
  void Work() {
    grpc::Status status = grpc::Status::CANCELLED;
    // Under overload, working for callers who have given up would make more of them do so.
    if (context_.deadline() >= std::chrono::system_clock::now()) {
      const Status prepared = Prepare();
      office_.desk.Note(peer_, method_, prepared.code());
      status = ToGrpcStatus(prepared);
    }
    office_.desk.traffic.Observe(method_, std::chrono::steady_clock::now() - *arrived_);
    Conclude(status);
  }

  void Conclude(const grpc::Status& status) {
    office_.desk.traffic.Count(method_, static_cast<size_t>(status.error_code()));
    Reply(status);
  }

  const Method method_;
  std::optional<std::chrono::steady_clock::time_point> arrived_;
  std::string peer_;
};

template <Method kMethod, typename Request, typename Response, auto kAwait>
class UnaryCall final : public Call {
 public:
  static void Await(Office& office) {
    auto* call = new UnaryCall(office);
    (office.methods.*kAwait)(&call->context_, call->request_.get(), &call->writer_,
                             office.queue.get(), office.queue.get(), call->tag());
  }

 private:
  explicit UnaryCall(Office& office) : Call(office, kMethod) {}

  void AwaitAnother() override { Await(office_); }
  size_t RequestSize() const override { return request_->SpaceUsedLong(); }
  Status Prepare() override { return Answer(office_.authority, *request_, *response_); }

  void Reply(const grpc::Status& status) override {
    // A peer that does not read keeps the call, but not these with it.
    request_.reset();
    const std::unique_ptr<Response> response = std::move(response_);
    writer_.Finish(*response, status, tag());
  }

  std::unique_ptr<Request> request_ = std::make_unique<Request>();
  std::unique_ptr<Response> response_ = std::make_unique<Response>();
  grpc::ServerAsyncResponseWriter<Response> writer_{&context_};
};

// All callers share the one list, and each holds one chunk of it at a time.
class RevocationsCall final : public Call {
 public:
  static void Await(Office& office) {
    auto* call = new RevocationsCall(office);
    office.methods.RequestGetRevocations(&call->context_, call->request_.get(), &call->writer_,
                                         office.queue.get(), office.queue.get(), call->tag());
  }

 private:
  explicit RevocationsCall(Office& office) : Call(office, Method::kGetRevocations) {}

  void AwaitAnother() override { Await(office_); }
  size_t RequestSize() const override { return request_->SpaceUsedLong(); }

  Status Prepare() override {
    list_ = office_.authority.CurrentRevocations();
    unsent_ = list_->bytes();
    return {};
  }

  void Reply(const grpc::Status& status) override {
    request_.reset();
    if (!status.ok()) return writer_.Finish(status, tag());
    Continue();
  }

  bool Continue() override {
    if (unsent_.empty()) return false;
    v1::GetRevocationsResponse response;
    response.set_chunk(unsent_.data(), std::min(unsent_.size(), kChunkSize));
    unsent_ = unsent_.subspan(response.chunk().size());
    if (unsent_.empty()) {
      writer_.WriteAndFinish(response, {}, grpc::Status::OK, tag());
    } else {
      writer_.Write(response, tag());
    }
    return true;
  }

  std::unique_ptr<v1::GetRevocationsRequest> request_ =
      std::make_unique<v1::GetRevocationsRequest>();
  grpc::ServerAsyncWriter<v1::GetRevocationsResponse> writer_{&context_};
  std::optional<RevocationList> list_;
  ByteView unsent_;
};

void AwaitOneOfEach(Office& office) {
  UnaryCall<Method::kGetBundle, v1::GetBundleRequest, v1::GetBundleResponse,
            &Methods::RequestGetBundle>::Await(office);
  UnaryCall<Method::kEnroll, v1::EnrollRequest, v1::EnrollResponse, &Methods::RequestEnroll>::Await(
      office);
  UnaryCall<Method::kGetKeys, v1::GetKeysRequest, v1::GetKeysResponse,
            &Methods::RequestGetKeys>::Await(office);
  UnaryCall<Method::kGetHistory, v1::GetHistoryRequest, v1::GetHistoryResponse,
            &Methods::RequestGetHistory>::Await(office);
  RevocationsCall::Await(office);
}

class QueuedService final : public AuthorityService {
 public:
  QueuedService(grpc::ServerBuilder& builder, Authority& authority, const Desk& desk)
      : office_{authority, desk} {
    builder.RegisterService(&office_.methods);
    office_.queue = builder.AddCompletionQueue();
  }

  void Stop() override {
    office_.queue->Shutdown();
    for (std::thread& poller : pollers_) poller.join();
    Poll();  // The queue must be emptied even if the server never started.
  }

  void Start() override {
    const unsigned count = std::max(1U, std::thread::hardware_concurrency() / kCoresForEachPoller);
    for (unsigned i = 0; i < count; ++i) {
      AwaitOneOfEach(office_);
      pollers_.emplace_back(&QueuedService::Poll, this);
    }
  }

 private:
  void Poll() const {
    void* tag = nullptr;
    bool ok = false;
    while (office_.queue->Next(&tag, &ok)) {
      auto* call = static_cast<Call*>(tag);
      if (!ok || !call->Advance()) delete call;
    }
  }

  Office office_;
  std::vector<std::thread> pollers_;
};

}  // namespace

std::unique_ptr<AuthorityService> AuthorityService::AddTo(grpc::ServerBuilder& builder,
                                                          Authority& authority, const Desk& desk) {
  return std::make_unique<QueuedService>(builder, authority, desk);
}

}  // namespace nomen::rpc
