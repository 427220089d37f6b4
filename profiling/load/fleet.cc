#include "profiling/load/fleet.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/keygen/keygen.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/enrolment.h"
#include "server/authority/invite.h"

namespace nomen::load {
namespace {

using Clock = std::chrono::steady_clock;

// Random, so that its rows land anywhere in the store's indexes.
Result<Identity> NewIdentity() {
  std::array<uint8_t, 8> name{};
  NOMEN_TRY(SystemRandom().Fill(name));
  return Identity::Parse(ToHex(name) + "@example.com");
}

}  // namespace

Fleet::Fleet(Daemon daemon, Options options, Bundle bundle)
    : daemon_(std::move(daemon)),
      options_(std::move(options)),
      bundle_(std::move(bundle)),
      network_{rpc::LinkedOnline(), SystemRandom(),
               rpc::DeadlineAfter(std::chrono::seconds(options_.seconds))},
      devices_(options_.devices) {
  while (connections_.size() < options_.concurrency) connections_.push_back(Connect());
}

Result<Fleet> Fleet::Enrol(const Daemon& daemon, const Options& options) {
  NOMEN_ASSIGN(Bundle bundle, daemon.GetBundle());
  if (!std::ranges::all_of(bundle.contents().addresses, &trust::Address::IsLoopback) ||
      bundle.period_length() != PeriodLength::kDay) {
    return Error(Code::kInvalidInput, "load needs an authority with daily keys, on loopback alone",
                 "make one with `nomend init --period day --address 127.0.0.1:PORT`");
  }
  if (options.periods_per_device() > authority::InviteTerms::kMaxPrefetch) {
    return Error(Code::kInvalidInput, "each device would need more keys than it may prefetch",
                 "give more --devices");
  }
  Fleet fleet(daemon, options, std::move(bundle));
  NOMEN_TRY(fleet.ForEach(options.devices, [&](uint32_t i, rpc::Connection& connection) -> Status {
    NOMEN_ASSIGN(fleet.devices_[i], fleet.EnrolDevice(connection));
    return {};
  }));
  // Otherwise the first round would pay for the handshakes that enrolment did not need.
  for (rpc::Connection& connection : fleet.connections_) {
    NOMEN_TRY(connection.Call(rpc::Method::kGetBundle));
  }
  return fleet;
}

Result<Fleet::Device> Fleet::EnrolDevice(rpc::Connection& connection) const {
  NOMEN_ASSIGN(Identity identity, NewIdentity());
  NOMEN_ASSIGN(falcon::PrivateKey key,
               GenerateSigningKey(bundle_.contents().params().signatures, SystemRandom()));
  NOMEN_ASSIGN(const trust::Invite invite, daemon_.Invite(identity, options_.periods_per_device()));
  NOMEN_ASSIGN(const auto pending,
               trust::PendingEnrolment::ByInvite(bundle_, invite, key, SystemRandom()));
  NOMEN_ASSIGN(const Bytes reply, connection.Call(rpc::Method::kEnroll, pending.request()));
  NOMEN_ASSIGN(const trust::Standing standing, pending.OpenReply(reply));
  NOMEN_ASSIGN(const Period today, Period::Containing(standing.now, bundle_.period_length()));
  return Device{std::move(identity), std::move(key), today};
}

Result<trust::PendingKeyRequest> Fleet::SignRequest(uint32_t number) const {
  const Device& device = DeviceOf(number);
  const uint32_t first = number / options_.devices * options_.keys;
  trust::Wanted wanted = {.endorsement = options_.endorsement};
  for (uint32_t i = 0; i < options_.keys; ++i) {
    NOMEN_ASSIGN(const Period period, device.first_period.After(first + i));
    wanted.keys.push_back({bundle_.contents().current().number, period, device.identity});
  }
  return trust::PendingKeyRequest::Sign(bundle_, std::move(wanted), device.key, SystemRandom());
}

Status Fleet::CheckReply(uint32_t number, const trust::PendingKeyRequest& request,
                         ByteView reply) const {
  NOMEN_ASSIGN(const trust::KeyReply opened, request.OpenReply(reply));  // It checks each key.
  if (options_.endorsement) {
    NOMEN_TRY(trust::OwnEndorsement(opened.standing, bundle_, DeviceOf(number).key.public_key()));
  }
  return {};
}

Result<Round> Fleet::RunRound() {
  const uint32_t count = options_.requests;
  const uint32_t first = std::exchange(requests_made_, requests_made_ + count);
  std::vector<std::optional<trust::PendingKeyRequest>> requests(count);
  NOMEN_TRY(ForEach(count, [&](uint32_t i, rpc::Connection&) -> Status {
    NOMEN_ASSIGN(requests[i], SignRequest(first + i));
    return {};
  }));

  Round round = {.latencies = std::vector<std::chrono::nanoseconds>(count)};
  std::vector<Bytes> replies(count);
  NOMEN_ASSIGN(const std::chrono::nanoseconds cpu_before, daemon_.CpuTime());
  const Clock::time_point start = Clock::now();
  NOMEN_TRY(ForEach(count, [&](uint32_t i, rpc::Connection& kept) -> Status {
    const trust::SignedRequest request = requests[i]->request();
    const Clock::time_point sent = Clock::now();
    NOMEN_ASSIGN(replies[i], options_.reconnect ? Connect().Call(rpc::Method::kGetKeys, request)
                                                : kept.Call(rpc::Method::kGetKeys, request));
    round.latencies[i] = Clock::now() - sent;
    return {};
  }));
  round.wall = Clock::now() - start;
  NOMEN_ASSIGN(const std::chrono::nanoseconds cpu_after, daemon_.CpuTime());
  round.daemon_cpu = cpu_after - cpu_before;
  std::ranges::sort(round.latencies);

  NOMEN_TRY(ForEach(count, [&](uint32_t i, rpc::Connection&) {
    return CheckReply(first + i, *requests[i], replies[i]);
  }));
  return round;
}

Status Fleet::ForEach(uint32_t count,
                      const std::function<Status(uint32_t, rpc::Connection&)>& task) {
  std::atomic<uint32_t> next = 0;
  std::vector<Status> outcomes(connections_.size());
  std::vector<std::thread> threads;
  threads.reserve(connections_.size());
  for (size_t t = 0; t < connections_.size(); ++t) {
    threads.emplace_back([&, t] {
      for (uint32_t i = next++; i < count; i = next++) {
        outcomes[t] = Clock::now() < network_.deadline
                          ? task(i, connections_[t])
                          : Error(Code::kFailed, "the time is up", "give more --seconds");
        if (!outcomes[t].ok()) next = count;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  const auto failure = std::ranges::find(outcomes, false, &Status::ok);
  return failure == outcomes.end() ? Status() : *failure;
}

}  // namespace nomen::load
