// The commands of nomend (docs/daemon.md), each with its arguments as they were typed.

#ifndef NOMEN_SERVER_CLI_COMMANDS_H_
#define NOMEN_SERVER_CLI_COMMANDS_H_

#include <optional>
#include <string>
#include <vector>

#include "nomen/result.h"
#include "server/cli/output.h"
#include "server/cli/state_directory.h"

namespace nomen::daemon_cli {

struct InitArguments {
  std::string parameter_set = "ntru-2048";
  std::string period_length = "week";
  std::vector<std::string> addresses = {"localhost:7443"};
  std::vector<std::string> domains;
  std::string seal = "key-file";
};
Status Init(const StateDirectory& directory, const InitArguments& arguments, Format format);

// Returns after SIGTERM or SIGINT. No other thread may have been started.
Status Serve(const StateDirectory& directory, const std::optional<std::string>& listen);

// These ask the daemon that serves the directory.

Status ShowStatus(const StateDirectory& directory, Format format);
Status ShowBundle(const StateDirectory& directory, Format format);

struct InviteArguments {
  std::string identity;
  std::optional<std::string> ttl;
  std::optional<std::string> prefetch;
};
Status Invite(const StateDirectory& directory, const InviteArguments& arguments, Format format);

Status Profile(const StateDirectory& directory, const std::string& duration);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_COMMANDS_H_
