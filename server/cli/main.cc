// nomend: the command line.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "core/base/check.h"
#include "os/program.h"
#include "server/cli/commands.h"
#include "server/cli/context.h"

namespace nomen::daemon_cli {
namespace {

constexpr const char* kProgram = "nomend";

// Every command may hold a secret, if only an invite.
Status Harden() {
  const rlimit no_core{0, 0};
  // Not being dumpable also keeps the user's other processes from reading our memory.
  if (setrlimit(RLIMIT_CORE, &no_core) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0) {
    return os::SystemError("disable", "core dumps");
  }
  umask(0077);
  // A closed pipe or a file at its size limit is then an error to handle, and not the end.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  return {};
}

command_line::Program Describe() {
  return {.name = kProgram,
          .manual_section = 8,
          .summary = "The Nomen key authority",
          .details =
              "It can read every message encrypted under it.\n\n"
              "Run `nomend COMMAND --help` for a command's flags.",
          .leading_flags = {kDirectoryFlag, kJsonFlag},
          .commands =
              {
                  InitCommand(),    UnsealCommand(), ResealCommand(),      BackupCommand(),
                  RestoreCommand(),

                  ServeCommand(),

                  StatusCommand(),  BundleCommand(), RevocationsCommand(), InviteCommand(),
                  PolicyCommand(),  GrantCommand(),  UngrantCommand(),     RevokeCommand(),
                  RotateCommand(),  RetireCommand(), ListCommand(),        AuditCommand(),
                  ProfileCommand(),
              },
          .examples = {"nomend init --address keys.example.com:7443", "nomend serve &",
                       "nomend bundle > example.bundle", "nomend invite bob@example.com"}};
}

Status Main(int argc, char** argv) {
  os::FillStandardDescriptors();
  NOMEN_TRY(Harden());
  return command_line::Run(Describe(), argc, argv);
}

}  // namespace
}  // namespace nomen::daemon_cli

int main(int argc, char** argv) {
  const nomen::Status status = nomen::daemon_cli::Main(argc, argv);
  return status.ok() ? 0 : nomen::os::Report(nomen::daemon_cli::kProgram, status.error());
}
