// CPU profiles: what they may hold, and when one is refused.

#include <gmock/gmock.h>

#include <cstring>
#include <ctime>
#include <future>

#include "server/profile/code_only.h"
#include "server/profile/cpu_profile.h"
#include "tests/server/site.h"

namespace nomen::test {
namespace {

using profile::KeepCodeOnly;
using profile::TakeCpuProfile;
using std::chrono::seconds;
using Words = std::vector<uintptr_t>;

constexpr std::string_view kCode = "00001000-00002000 r-xp 00000000 00:00 7   /bin/nomend\n";
constexpr std::string_view kData = "00002000-00003000 rw-p 00000000 00:00 0   [heap]\n";

Bytes ProfileOf(const Words& samples, std::string_view maps) {
  Words words = {0, 3, 0, 10000, 0};
  words.insert(words.end(), samples.begin(), samples.end());
  words.insert(words.end(), {0, 1, 0});
  Bytes bytes(words.size() * sizeof(uintptr_t));
  std::memcpy(bytes.data(), words.data(), bytes.size());
  bytes.insert(bytes.end(), maps.begin(), maps.end());
  return bytes;
}

Status Permit() { return {}; }
bool Never() { return false; }

TEST(ProfileTest, OnlyAddressesOfCodeAreKept) {
  constexpr uintptr_t kKeyWord = 0x5ec2e75ec2e75ec2;
  const Words recorded = {7, 2, 0x1000, 0x1fff,            // Whole.
                          5, 3, 0x1234, kKeyWord, 0x1500,  // Cut at the key.
                          3, 2, 0x1234, 0x2000,            // Cut at data.
                          1, 2, 0x0fff, 0x1234};           // Nothing is left.
  EXPECT_EQ(Must(KeepCodeOnly(ProfileOf(recorded, std::string(kData) + std::string(kCode)))),
            ProfileOf({7, 2, 0x1000, 0x1fff, 5, 1, 0x1234, 3, 1, 0x1234}, kCode));
}

TEST(ProfileTest, NothingIsKeptOfAnUnknownFormat) {
  Bytes whole = ProfileOf({7, 2, 0x1000, 0x1fff}, "");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_EQ(KeepCodeOnly(ByteView(whole).first(size)).code(), Code::kFailed) << size;
  }
  EXPECT_EQ(KeepCodeOnly(ProfileOf({1, UINTPTR_MAX, 0x1000}, kCode)).code(), Code::kFailed);
  whole[2 * sizeof(uintptr_t)] = 1;  // The version.
  EXPECT_EQ(KeepCodeOnly(whole).code(), Code::kFailed);
}

TEST(ProfileTest, ABusyProcessIsSampled) {
  // Each call uses a tenth of a second of CPU time, which is ten samples however busy the machine.
  const auto work = [] {
    for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 10;) {
    }
    return false;
  };
  const Bytes taken = Must(TakeCpuProfile(seconds(1), Permit, work));
  std::array<uintptr_t, 6> start{};
  ASSERT_GT(taken.size(), sizeof(start));
  std::memcpy(start.data(), taken.data(), sizeof(start));
  EXPECT_THAT(start, testing::ElementsAre(0, 3, 0, testing::Gt(0), 0, testing::Gt(0)));
  EXPECT_THAT(AsText(taken), testing::HasSubstr("profile_test"));
  EXPECT_THAT(AsText(taken), testing::Not(testing::HasSubstr("[stack]")));
}

TEST(ProfileTest, ItIsBoundedAndNeedsPermission) {
  const auto refuse = []() -> Status { return Error(Code::kUnavailable, "no audit record"); };
  EXPECT_TRUE(Fails(TakeCpuProfile(seconds(0), refuse, Never), Code::kInvalidInput, "1 second"));
  EXPECT_TRUE(Fails(TakeCpuProfile(seconds(301), refuse, Never), Code::kInvalidInput, "5 minutes"));
  EXPECT_TRUE(Fails(TakeCpuProfile(seconds(300), refuse, Never), Code::kUnavailable, "no audit"));
}

TEST(ProfileTest, OneRunsAtATimeUntilItIsAbandoned) {
  const auto try_another = [] {
    const auto second = [] { return TakeCpuProfile(seconds(1), Permit, Never); };
    EXPECT_TRUE(Fails(std::async(std::launch::async, second).get(), Code::kOverloaded, "another"));
    return true;
  };
  for (int i = 0; i < 2; ++i) {  // The first must leave the profiler free.
    EXPECT_TRUE(
        Fails(TakeCpuProfile(seconds(300), Permit, try_another), Code::kUnavailable, "abandoned"));
  }
}

}  // namespace
}  // namespace nomen::test
