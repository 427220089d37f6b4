// The commands of nomend (docs/daemon.md).

#ifndef NOMEN_SERVER_CLI_COMMANDS_H_
#define NOMEN_SERVER_CLI_COMMANDS_H_

#include "command_line/command.h"

namespace nomen::daemon_cli {

// docs/custody.md.
command_line::Command InitCommand();
command_line::Command UnsealCommand();
command_line::Command ResealCommand();
command_line::Command BackupCommand();
command_line::Command RestoreCommand();

// It returns after SIGTERM or SIGINT. No other thread may have been started.
command_line::Command ServeCommand();

// These ask a running daemon (docs/administration.md).
command_line::Command StatusCommand();
command_line::Command BundleCommand();
command_line::Command RevocationsCommand();
command_line::Command InviteCommand();
command_line::Command PolicyCommand();
command_line::Command GrantCommand();
command_line::Command UngrantCommand();
command_line::Command RevokeCommand();
command_line::Command RotateCommand();
command_line::Command RetireCommand();
command_line::Command ListCommand();
command_line::Command AuditCommand();
command_line::Command ProfileCommand();

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_COMMANDS_H_
