#include "server/cli/context.h"

#include "core/base/check.h"
#include "os/program.h"

namespace nomen::daemon_cli {
namespace {

constexpr os::StateLocation kLocation = {.flag = "--dir",
                                         .variable = "NOMEND_DIR",
                                         .xdg_variable = "XDG_STATE_HOME",
                                         .xdg_default = ".local/state",
                                         .folder = "nomend"};

}  // namespace

std::function<Status(const command_line::Arguments&)> WithContext(Status (*run)(const Context&)) {
  return [run](const command_line::Arguments& arguments) -> Status {
    os::Path path;  // A remote daemon's is not here, and the caller need not have a home.
    if (arguments.Declares("--server") && arguments.Has("--server")) {
      NOMEN_TRY(arguments.AtMostOneOf({"--dir", "--server"}));
    } else {
      NOMEN_ASSIGN(path, os::FindStateDirectory(arguments.Get("--dir"), kLocation));
    }
    const os::Path config = arguments.Declares("--config") ? arguments.Get("--config") : "";
    return run({arguments, StateDirectory(std::move(path), config),
                arguments.Has("--json") ? Format::kJson : Format::kText});
  };
}

}  // namespace nomen::daemon_cli
