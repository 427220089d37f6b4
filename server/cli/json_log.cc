#include "server/cli/json_log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>
#include <string>

#include "server/cli/output.h"

namespace nomen::daemon_cli {
namespace {

class StandardErrorLog final : public authority::Log {
 public:
  StandardErrorLog() : logger_("nomend", std::make_shared<spdlog::sinks::stderr_sink_mt>()) {
    logger_.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                        spdlog::pattern_time_type::utc);
  }

  void Write(Level level, std::string_view message, Fields fields) override {
    Members members = {{"message", std::string(message)}};
    for (const Field& field : fields) members.push_back({field.name, std::string(field.value)});
    // The pattern has opened the object already.
    const std::string rest = JsonObject(members).substr(1);
    logger_.log(LevelOf(level), spdlog::string_view_t(rest));
  }

 private:
  static spdlog::level::level_enum LevelOf(Level level) {
    if (level == Level::kInfo) return spdlog::level::info;
    return level == Level::kWarning ? spdlog::level::warn : spdlog::level::err;
  }

  spdlog::logger logger_;
};

}  // namespace

authority::Log& JsonLog() {
  static auto* const log = new StandardErrorLog;
  return *log;
}

}  // namespace nomen::daemon_cli
