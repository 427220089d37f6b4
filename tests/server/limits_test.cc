// What a peer can hold of the daemon, when it stalls or sends too much.

#include <grpcpp/generic/generic_stub.h>
#include <malloc.h>

#include <cstdlib>
#include <deque>
#include <thread>

#include "tests/server/grpc_peer.h"

namespace nomen::test {
namespace {

constexpr rpc::PoolSize kPool = {.workers = 2, .queue = 64};
constexpr const char* kGetBundle = "/nomen.v1.AuthorityService/GetBundle";

// One connection, with a window too small for any reply. It starts calls and reads none of them.
class StalledPeer {
 public:
  StalledPeer(const trust::Address& address, const Bundle& trusted)
      : peer_(address, trusted, SmallWindow()) {}

  ~StalledPeer() {
    for (Call& call : calls_) call.context.TryCancel();
    queue_.Shutdown();
    while (Await()) continue;
  }

  // It returns once the daemon has begun to answer, or has cut the connection.
  void Start(const std::string& method) {
    Call& call = calls_.emplace_back();
    call.context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
    call.stream = grpc::GenericStub(peer_.channel()).PrepareCall(&call.context, method, &queue_);
    call.stream->StartCall(this);
    Await();
    const grpc::Slice empty;
    call.stream->Write(grpc::ByteBuffer(&empty, 1), this);
    Await();
    call.stream->ReadInitialMetadata(this);
    Await();
  }

  // Waits for the first call to end.
  grpc::StatusCode Ending() {
    grpc::Status status;
    calls_.front().stream->Finish(&status, this);
    Await();
    return status.error_code();
  }

 private:
  struct Call {
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  };

  static grpc::ChannelArguments SmallWindow() {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 5);
    return arguments;
  }

  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    return queue_.Next(&tag, &ok);
  }

  Peer peer_;
  grpc::CompletionQueue queue_;
  std::deque<Call> calls_;
};

using LimitsTest = ServedSite;

TEST_F(LimitsTest, OverTheLimitOfCallsTheConnectionWithTheMostIsCut) {
  Serve(kPool, {.calls = 4});
  for (const char* method : {kGetBundle, "/grpc.health.v1.Health/Watch",
                             "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"}) {
    StalledPeer stalled(address_, bundle());
    for (int i = 0; i < 4; ++i) stalled.Start(method);
    EXPECT_TRUE(Is(peer_->GetBundle(), grpc::OK)) << method;
    EXPECT_EQ(stalled.Ending(), grpc::UNAVAILABLE) << method;
  }
}

TEST_F(LimitsTest, CallsThatHaveEndedDoNotCount) {
  Serve(kPool, {.calls = 16});
  for (int i = 0; i < 64; ++i) {
    ASSERT_TRUE(Is(peer_->GetBundle(), grpc::OK));
    ASSERT_EQ(peer_->Health(), "SERVING");
  }
}

TEST_F(LimitsTest, OverTheLimitOfConnectionsTheOldestIsCut) {
  Serve(kPool, {.connections = 2});
  StalledPeer oldest(address_, bundle());
  oldest.Start(kGetBundle);
  StalledPeer second(address_, bundle());
  second.Start(kGetBundle);
  EXPECT_TRUE(Is(peer_->GetBundle(), grpc::OK));
  EXPECT_EQ(oldest.Ending(), grpc::UNAVAILABLE);
}

TEST_F(LimitsTest, AConnectionEndsAtItsAgeThoughACallIsOpen) {
  Serve(kPool, {.age = std::chrono::seconds(2)});
  StalledPeer stalled(address_, bundle());
  stalled.Start(kGetBundle);
  EXPECT_EQ(stalled.Ending(), grpc::UNAVAILABLE);
  EXPECT_TRUE(Is(peer_->GetBundle(), grpc::OK));
}

TEST_F(LimitsTest, WhileTheHeapIsOverItsLimitNobodyIsConnected) {
  constexpr size_t kLimit = size_t{256} << 20;
  Serve(kPool, {.heap = kLimit});
  StalledPeer stalled(address_, bundle());
  stalled.Start(kGetBundle);
  std::unique_ptr<void, decltype(&std::free)> ballast(std::malloc(kLimit), std::free);
  if (mallinfo2().hblkhd < kLimit) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  EXPECT_EQ(stalled.Ending(), grpc::UNAVAILABLE);
  EXPECT_TRUE(Is(peer_->GetBundle(), grpc::UNAVAILABLE));
  EXPECT_THAT(log.text(), testing::HasSubstr("the heap is over its limit"));

  ballast.reset();
  bool served = false;
  for (int attempt = 0; attempt < 600 && !served; ++attempt) {
    std::this_thread::sleep_for(rpc::Connections::kSweepInterval);
    served = Peer(address_, bundle()).GetBundle().code == grpc::OK;
  }
  EXPECT_TRUE(served);
}

TEST_F(LimitsTest, AHugeRequestIsStoppedBeforeItsEnd) {
  const Answer answer = peer_->Call(kGetBundle, std::string(size_t{96} << 20, 'x'));
  EXPECT_TRUE(Is(answer, grpc::RESOURCE_EXHAUSTED));
  // That is the message of gRPC's own check, which needs the whole request.
  EXPECT_THAT(answer.message, testing::Not(testing::HasSubstr("larger than max")));
  EXPECT_TRUE(Is(Peer(address_, bundle()).GetBundle(), grpc::OK));
}

}  // namespace
}  // namespace nomen::test
