// The nomend program under a fleet, a flood, and more than it can serve.

#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <sstream>

#include "nomen/v1/authority.pb.h"
#include "tests/server/grpc_peer.h"
#include "tests/support/authority_keys.h"
#include "tests/support/process.h"

namespace nomen::test {
namespace {

using Clock = std::chrono::steady_clock;
using testing::HasSubstr;
using testing::Not;

// Runs `work` for each number below `count`.
void InParallel(size_t threads, size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> running(threads);
  for (auto& each : running) {
    each = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < count; i = next++) work(i);
    });
  }
  for (auto& each : running) each.get();
}

std::string NameOf(size_t device) { return "d" + std::to_string(device) + ".fleet.example"; }

class LoadTest : public testing::Test {
 protected:
  Command Nomend(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), BuiltProgram("nomend"));
    return {.arguments = arguments, .environment = {{"NOMEND_DIR", state_}}};
  }

  std::string Output(const std::vector<std::string>& arguments) const {
    const Outcome outcome = RunProgram(Nomend(arguments));
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    return outcome.out;
  }

  void Serve(const std::string& more_configuration = {}) {
    Output({"init", "--params", "ntru-1024", "--period", "month", "--address", address_.text()});
    Save(state_ / "nomend.toml", Contents(state_ / "nomend.toml") + more_configuration);
    daemon_ = std::make_unique<Process>(Nomend({"serve"}));
    ASSERT_TRUE(daemon_->AwaitError("\"serving\"")) << daemon_->err();
    bundle_ = Must(Bundle::Parse(AsBytes(Output({"bundle"}))));
  }

  Peer Connect() const { return {address_, *bundle_}; }

  // One for each of the first `count` names, in order.
  std::vector<trust::Invite> Invite(size_t count, const std::string& prefetch) const {
    std::string names;
    for (size_t i = 0; i < count; ++i) names += NameOf(i) + "\n";
    Save(scratch_ / "names", names);
    std::istringstream lines(
        Output({"invite", "--from-file", scratch_ / "names", "--prefetch", prefetch}));
    std::vector<trust::Invite> invites;
    for (std::string line; std::getline(lines, line);) {
      const size_t start = line.find(",nomen1");
      if (start == std::string::npos) continue;
      invites.push_back(Must(trust::Invite::Parse(AsBytes(line.substr(start + 1)))));
    }
    return invites;
  }

  trust::PendingEnrolment Enrolment(const trust::Invite& invite,
                                    const falcon::PrivateKey& key) const {
    return Must(trust::PendingEnrolment::ByInvite(*bundle_, invite, key, SystemRandom()));
  }

  // For this month and those that follow.
  trust::PendingKeyRequest Request(size_t device, const falcon::PrivateKey& key,
                                   size_t months = 1) const {
    trust::Wanted wanted;
    for (Time time = os::SystemClock().Now(); wanted.keys.size() < months;) {
      const Period period = Must(Period::Containing(time, PeriodLength::kMonth));
      wanted.keys.push_back({1, period, Must(Identity::Parse(NameOf(device)))});
      time = period.end().value();
    }
    return Must(trust::PendingKeyRequest::Sign(*bundle_, wanted, key, SystemRandom()));
  }

  // On a connection of its own, with no second try.
  void EnrolAndFetch(size_t device, const trust::Invite& invite) const {
    const falcon::PrivateKey key = DeviceKey(NameOf(device));
    const Peer peer = Connect();
    ASSERT_TRUE(Is(peer.Enroll(Enrolment(invite, key).request()), grpc::OK));
    const trust::PendingKeyRequest request = Request(device, key);
    const Answer answer = peer.GetKeys(request.request());
    ASSERT_TRUE(Is(answer, grpc::OK));
    EXPECT_EQ(Must(request.OpenReply(AsBytes(answer.body))).keys.size(), 1U);
  }

  size_t BytesOnDisk() const {
    size_t bytes = daemon_->err().size();
    for (const auto& entry : std::filesystem::directory_iterator(state_)) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
  }

  size_t PeakMemory() const {
    std::ifstream status("/proc/" + std::to_string(daemon_->id()) + "/status");
    for (std::string word; status >> word;) {
      if (size_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes << 10;
    }
    throw std::runtime_error("the daemon has gone");
  }

  ScratchDirectory scratch_;
  const os::Path state_ = scratch_ / "state";
  const trust::Address address_ =
      Must(trust::Address::Parse("127.0.0.1:" + std::to_string(FreePort())));
  std::unique_ptr<Process> daemon_;
  std::optional<Bundle> bundle_;
};

TEST_F(LoadTest, AThousandDevicesBehindOneAddressMeetNoLimit) {
  constexpr size_t kDevices = 1000;
  Serve();
  const std::vector<trust::Invite> invites = Invite(kDevices, "1");
  ASSERT_EQ(invites.size(), kDevices);
  InParallel(16, kDevices, [&](size_t device) { EnrolAndFetch(device, invites[device]); });
  EXPECT_EQ(Sql(state_ / "authority.db", "SELECT count(*) FROM ledger").at(0), "1000");
  EXPECT_THAT(daemon_->err(), Not(HasSubstr("throttl")));
}

TEST_F(LoadTest, AFloodOfBadRequestsIsThrottledAndWritesNextToNothing) {
  constexpr size_t kRequests = 8000;
  Serve();
  const std::vector<trust::Invite> invites = Invite(3, "1");
  EnrolAndFetch(0, invites[0]);
  const trust::PendingEnrolment spent = Enrolment(invites[0], Device(1));
  const trust::PendingKeyRequest stranger = Request(0, Device(1));
  const std::vector<std::function<Answer(const Peer&)>> kinds = {
      [&](const Peer& peer) { return peer.Enroll(spent.request()); },
      [&](const Peer& peer) { return peer.GetKeys(stranger.request()); },
      [&](const Peer& peer) {
        return peer.GetKeys({AsBytes("no request"), {}});
      },
      [&](const Peer& peer) {
        return peer.Enroll({spent.request().body, AsBytes("forged")});
      }};

  const size_t before = BytesOnDisk();
  const Peer flooder = Connect();
  std::atomic<size_t> throttled = 0;
  InParallel(8, kRequests, [&](size_t i) {
    const Answer answer = kinds[i % kinds.size()](flooder);
    EXPECT_NE(answer.code, grpc::OK);
    if (Is(answer, grpc::RESOURCE_EXHAUSTED, "from this address")) ++throttled;
    // A neighbour behind the same router is served meanwhile.
    if (i == kRequests * 3 / 4) EnrolAndFetch(1, invites[1]);
  });
  // The first 2,000 are allowed, and then ten a second.
  EXPECT_GT(throttled, kRequests / 2);
  EXPECT_LT(BytesOnDisk() - before, size_t{512} << 10);
  EXPECT_LT(std::stoi(Sql(state_ / "authority.db", "SELECT count(*) FROM audit").at(0)), 50);
  EXPECT_LT(std::ranges::count(daemon_->err(), '\n'), 50);
  EXPECT_THAT(daemon_->err(), HasSubstr("throttling an address"));
  EnrolAndFetch(2, invites[2]);
}

// Sends one request again and again at a fixed rate, whatever becomes of the earlier ones.
class Crowd {
 public:
  using Delays = std::vector<Clock::duration>;

  Crowd(std::vector<Peer> peers, trust::SignedRequest request)
      : peers_(std::move(peers)), open_(peers_.size()) {
    v1::GetKeysRequest message;
    message.set_body(std::string(AsText(request.body)));
    message.set_signature(std::string(AsText(request.signature)));
    const grpc::Slice slice(message.SerializeAsString());
    request_ = grpc::ByteBuffer(&slice, 1);
  }

  // How long each answer took, by its status.
  std::map<grpc::StatusCode, Delays> Offer(size_t count, Clock::duration interval) {
    std::map<grpc::StatusCode, Delays> answers;
    const auto start = std::chrono::system_clock::now();
    for (size_t sent = 0, answered = 0; answered < count;) {
      const auto due = start + interval * static_cast<Clock::rep>(sent);
      if (sent < count && due <= std::chrono::system_clock::now()) {
        Send();
        ++sent;
      }
      void* tag = nullptr;
      bool ok = false;
      if (queue_.AsyncNext(&tag, &ok, sent < count ? due : decltype(due)::max()) !=
          grpc::CompletionQueue::GOT_EVENT) {
        continue;
      }
      const std::unique_ptr<Call> call(static_cast<Call*>(tag));
      --open_[call->peer];
      answers[call->status.error_code()].push_back(Clock::now() - call->sent);
      ++answered;
    }
    return answers;
  }

 private:
  struct Call {
    size_t peer = 0;
    Clock::time_point sent = Clock::now();
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };

  // On the connection with the fewest calls, as a full one would hold it back.
  void Send() {
    auto* call = new Call;
    call->peer = static_cast<size_t>(std::ranges::min_element(open_) - open_.begin());
    ++open_[call->peer];
    call->context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(4));
    call->reader = grpc::GenericStub(peers_[call->peer].channel())
                       .PrepareUnaryCall(&call->context, "/nomen.v1.AuthorityService/GetKeys",
                                         request_, &queue_);
    call->reader->StartCall();
    call->reader->Finish(&call->reply, &call->status, call);
  }

  const std::vector<Peer> peers_;
  std::vector<size_t> open_;
  grpc::ByteBuffer request_;
  grpc::CompletionQueue queue_;
};

Clock::duration Median(Crowd::Delays delays) {
  std::ranges::sort(delays);
  return delays.at(delays.size() / 2);
}

TEST_F(LoadTest, AtTenTimesItsCapacityItRefusesAtOnceStaysSmallAndRecovers) {
  // With two workers, one thread can offer ten times as much on any machine.
  Serve("[limits]\nworkers = 2\ndevice_requests_per_minute = 0\n");
  const std::vector<trust::Invite> invites = Invite(2, "256");
  const Peer peer = Connect();
  ASSERT_TRUE(Is(peer.Enroll(Enrolment(invites[0], Device(1)).request()), grpc::OK));
  const trust::PendingKeyRequest largest = Request(0, Device(1), trust::kMaxKeysInRequest);

  constexpr size_t kProbes = 32;
  const Clock::time_point began = Clock::now();
  InParallel(4, kProbes,
             [&](size_t) { EXPECT_TRUE(Is(peer.GetKeys(largest.request()), grpc::OK)); });
  const Clock::duration interval = (Clock::now() - began) / kProbes / 10;
  const size_t usual_memory = PeakMemory();

  std::vector<Peer> peers;
  for (int i = 0; i < 80; ++i) ASSERT_EQ(peers.emplace_back(Connect()).Health(), "SERVING");
  const auto count = std::max<size_t>(600, static_cast<size_t>(std::chrono::seconds(3) / interval));
  auto answers = Crowd(std::move(peers), largest.request()).Offer(count, interval);

  const Crowd::Delays& served = answers[grpc::OK];
  const Crowd::Delays& refused = answers[grpc::RESOURCE_EXHAUSTED];
  EXPECT_EQ(served.size() + refused.size(), count);
  ASSERT_GT(refused.size(), count / 4);
  ASSERT_GT(served.size(), 2U);
  // A refusal does not wait its turn in the queue.
  EXPECT_LT(Median(refused) * 4, Median(served));
#ifndef __SANITIZE_ADDRESS__  // It keeps freed memory back.
  EXPECT_LT(PeakMemory(), usual_memory + (size_t{96} << 20));
#endif
  RecordProperty("offered", std::to_string(count));
  RecordProperty("served", std::to_string(served.size()));
  RecordProperty("growth", std::to_string(PeakMemory() - usual_memory));

  EnrolAndFetch(1, invites[1]);
  EXPECT_EQ(peer.Health(), "SERVING");
}

}  // namespace
}  // namespace nomen::test
