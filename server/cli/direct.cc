#include "server/cli/direct.h"

#include <filesystem>
#include <optional>
#include <system_error>

#include "core/base/check.h"
#include "server/store/open.h"

namespace nomen::daemon_cli {

Result<os::Path> Absolute(const os::Path& typed) {
  std::error_code error;
  os::Path path = std::filesystem::absolute(typed, error);
  if (error) return Error(Code::kFailed, "cannot find " + typed.string() + ": " + error.message());
  return path;
}

Result<std::string> TypedStore(const Context& context) {
  std::string typed = context.arguments.Get("--store");
  const std::optional<os::Path> file = store::SqlitePath(typed);
  if (!file) return typed;
  NOMEN_ASSIGN(const os::Path path, Absolute(*file));
  return path.string();
}

Result<config::Config> ConfigOf(const Context& context) {
  NOMEN_TRY(os::CheckPrivateDirectory(context.directory.path(), os::Owner::kThisUserOrRoot));
  NOMEN_ASSIGN(config::Config config, context.directory.LoadConfig());
  if (context.arguments.Has("--store")) {
    NOMEN_ASSIGN(config.store, TypedStore(context));
  }
  return config;
}

Result<std::unique_ptr<store::Store>> StoreOf(const Context& context,
                                              const config::Config& config) {
  if (config.store.empty()) NOMEN_TRY(context.directory.ExpectAuthority());
  return store::OpenStore(context.directory.StoreUrl(config));
}

Status AsLocalFailure(const config::Config& config, Status status) {
  const bool local = config.store.empty() || store::SqlitePath(config.store);
  if (!local || status.code() != Code::kUnavailable) return status;
  return Error(Code::kFailed, status.error().message);
}

}  // namespace nomen::daemon_cli
