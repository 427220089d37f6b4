#include "server/cli/json_log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "server/cli/output.h"

namespace nomen::daemon_cli {
namespace {

using Clock = std::chrono::steady_clock;

// `burst` lines at once, and then one in each `interval`.
struct Allowance {
  int burst;
  Clock::duration interval;
};

// Only known callers can cause information, such as a whole fleet's enrolments.
constexpr Allowance kOfInformation = {10'000, std::chrono::milliseconds(100)};
constexpr Allowance kOfComplaints = {100, std::chrono::seconds(6)};

class StandardErrorLog final : public JsonLog {
 public:
  StandardErrorLog() : logger_("nomend", std::make_shared<spdlog::sinks::stderr_sink_mt>()) {
    logger_.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                        spdlog::pattern_time_type::utc);
  }

  void SetLevel(Level least) override { logger_.set_level(LevelOf(least)); }
  uint64_t dropped() const override { return dropped_; }

  void Write(Level level, std::string_view message, Fields fields) override {
    if (!logger_.should_log(LevelOf(level))) return;
    const std::optional<uint64_t> dropped =
        Admit(message, level == Level::kInfo ? kOfInformation : kOfComplaints);
    if (!dropped) return;
    Members members = {{"message", std::string(message)}};
    for (const Field& field : fields) members.push_back({field.name, std::string(field.value)});
    if (*dropped != 0) {
      Member& gap = members.emplace_back();
      gap.name = "dropped_before";
      gap.value = *dropped;
    }
    // The pattern has opened the object already.
    const std::string rest = JsonObject(members).substr(1);
    logger_.log(LevelOf(level), spdlog::string_view_t(rest));
  }

 private:
  struct Account {
    Clock::time_point full_at = {};
    uint64_t dropped = 0;
  };

  static spdlog::level::level_enum LevelOf(Level level) {
    if (level == Level::kInfo) return spdlog::level::info;
    return level == Level::kWarning ? spdlog::level::warn : spdlog::level::err;
  }

  // How many were left out since the last of this message, or nothing if this one is too.
  std::optional<uint64_t> Admit(std::string_view message, const Allowance& allowance) {
    const Clock::time_point now = Clock::now();
    const std::lock_guard lock(mutex_);
    Account& account = accounts_[std::string(message)];
    const Clock::time_point full_at = std::max(account.full_at, now) + allowance.interval;
    if (full_at - now > allowance.interval * allowance.burst) {
      ++account.dropped;
      ++dropped_;
      return std::nullopt;
    }
    account.full_at = full_at;
    return std::exchange(account.dropped, 0);
  }

  spdlog::logger logger_;
  std::mutex mutex_;
  std::map<std::string, Account> accounts_;  // Messages are constants, so there are few.
  std::atomic<uint64_t> dropped_ = 0;
};

}  // namespace

JsonLog& JsonLog::Get() {
  static auto* const log = new StandardErrorLog;
  return *log;
}

}  // namespace nomen::daemon_cli
