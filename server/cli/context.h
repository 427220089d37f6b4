// What every command of nomend starts from.

#ifndef NOMEN_SERVER_CLI_CONTEXT_H_
#define NOMEN_SERVER_CLI_CONTEXT_H_

#include "command_line/command.h"
#include "server/cli/output.h"
#include "server/cli/state_directory.h"

namespace nomen::daemon_cli {

using command_line::Command;
using command_line::Flag;
using command_line::Times;

inline constexpr Flag kDirectoryFlag = {
    "--dir", "DIR", "The state directory (default: $NOMEND_DIR, else ~/.local/state/nomend)"};
inline constexpr Flag kJsonFlag = {"--json", "", "Report in JSON"};

struct Context {
  const command_line::Arguments& arguments;
  StateDirectory directory;
  Format format;
};

// What a command runs: it makes the context, and then calls `run`.
std::function<Status(const command_line::Arguments&)> WithContext(Status (*run)(const Context&));

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_CONTEXT_H_
