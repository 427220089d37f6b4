// Which calls get a worker: the bounds of the queue, and the count of failures against an address.

#include <latch>
#include <string>
#include <thread>

#include "server/rpc/connections.h"
#include "server/rpc/throttle.h"
#include "server/rpc/worker_pool.h"
#include "tests/server/site.h"

namespace nomen::test {
namespace {

using rpc::Throttle;
using std::chrono::seconds;

class ThrottleTest : public testing::Test {
 protected:
  ThrottleTest() { throttle_.SetRate({.per_minute = 6, .burst = 3}); }

  void Fail(const std::string& host, int times) {
    for (int i = 0; i < times; ++i) throttle_.NoteFailure(host, kStart);
  }

  static constexpr Throttle::Clock::time_point kStart{std::chrono::hours(1)};
  RecordedLog log_;
  Throttle throttle_{log_};
};

TEST_F(ThrottleTest, AnAddressHasABurstAndThenARate) {
  Fail("192.0.2.1", 2);
  EXPECT_FALSE(throttle_.IsOver("192.0.2.1", kStart));
  Fail("192.0.2.1", 1);
  EXPECT_TRUE(throttle_.IsOver("192.0.2.1", kStart + seconds(9)));
  EXPECT_FALSE(throttle_.IsOver("192.0.2.1", kStart + seconds(10)));
  EXPECT_FALSE(throttle_.IsOver("192.0.2.2", kStart));
}

TEST_F(ThrottleTest, AFloodIsLoggedOnceAndPaidOffInBoundedTime) {
  Fail("192.0.2.1", 10'000);
  EXPECT_EQ(log_.text(),
            "throttling an address for its failed authentications address=192.0.2.1\n");
  throttle_.Forget(kStart + seconds(39));
  EXPECT_TRUE(throttle_.IsOver("192.0.2.1", kStart + seconds(39)));
  EXPECT_FALSE(throttle_.IsOver("192.0.2.1", kStart + seconds(40)));
}

TEST_F(ThrottleTest, AnIpv6NetworkCountsAsOneAddress) {
  for (const char* host : {"2001:db8::1", "2001:db8::2", "2001:db8::ffff:0:0:3"}) Fail(host, 1);
  EXPECT_TRUE(throttle_.IsOver("2001:db8::4", kStart));
  EXPECT_FALSE(throttle_.IsOver("2001:db8:0:1::1", kStart));
  EXPECT_EQ(rpc::HostOfPeer("ipv6:%5B2001:db8::7%5D:50000"), "2001:db8::7");
  EXPECT_EQ(rpc::HostOfPeer("ipv4:192.0.2.7:50000"), "192.0.2.7");
}

TEST_F(ThrottleTest, PastItsRoomNewAddressesShareOneAllowance) {
  for (size_t i = 0; i < Throttle::kMaxHosts; ++i) Fail("host " + std::to_string(i), 1);
  for (const char* host : {"192.0.2.1", "192.0.2.2", "192.0.2.3"}) Fail(host, 1);
  EXPECT_TRUE(throttle_.IsOver("192.0.2.4", kStart));
  EXPECT_FALSE(throttle_.IsOver("host 7", kStart));
  throttle_.Forget(kStart + seconds(10));
  EXPECT_FALSE(throttle_.IsOver("192.0.2.4", kStart));
}

TEST_F(ThrottleTest, OnlyANewRateForgetsAndZeroIsNoLimit) {
  Fail("192.0.2.1", 3);
  throttle_.SetRate({.per_minute = 6, .burst = 3});
  EXPECT_TRUE(throttle_.IsOver("192.0.2.1", kStart));
  throttle_.SetRate({.per_minute = 0, .burst = 3});
  Fail("192.0.2.1", 100);
  EXPECT_FALSE(throttle_.IsOver("192.0.2.1", kStart));
}

// Its one worker is busy for as long as it lives.
class BusyPool {
 public:
  explicit BusyPool(rpc::PoolSize size) : pool_(size) {
    Must(pool_.Submit([this] {
      working_.count_down();
      release_.wait();
    }));
    working_.wait();
  }
  ~BusyPool() { release_.count_down(); }

  int TakenOfTen(rpc::Claim claim) {
    int taken = 0;
    for (int i = 0; i < 10; ++i) taken += pool_.Submit([] {}, claim).ok() ? 1 : 0;
    return taken;
  }

 private:
  std::latch working_{1};
  std::latch release_{1};
  rpc::WorkerPool pool_;
};

constexpr std::chrono::hours kNoHurry(1);

TEST(WorkerPool, BoundsTheBytesThatWait) {
  BusyPool pool({.workers = 1, .queue = 100, .wait = kNoHurry, .bytes = 1000});
  EXPECT_EQ(pool.TakenOfTen({.bytes = 300}), 3);
  EXPECT_EQ(pool.TakenOfTen({.bytes = 50}), 2);
}

TEST(WorkerPool, KeepsHalfOfItsRoomFromSuspects) {
  BusyPool pool({.workers = 1, .queue = 8, .wait = kNoHurry});
  EXPECT_EQ(pool.TakenOfTen({.suspect = true}), 4);
  EXPECT_EQ(pool.TakenOfTen({}), 4);
}

TEST(WorkerPool, TakesNoMoreOnceATaskHasWaitedTooLong) {
  constexpr std::chrono::milliseconds kWait(20);
  BusyPool pool({.workers = 1, .queue = 100, .wait = kWait});
  EXPECT_GE(pool.TakenOfTen({}), 1);
  std::this_thread::sleep_for(kWait);
  EXPECT_EQ(pool.TakenOfTen({}), 0);
}

}  // namespace
}  // namespace nomen::test
