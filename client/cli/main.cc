// The `nomen` command (docs/commands.md).

#include <sys/resource.h>

#include <csignal>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/options.h"
#include "core/base/check.h"
#include "os/program.h"

namespace nomen::cli {
namespace {

constexpr os::StateLocation kHome = {"--home", "NOMEN_HOME", "XDG_DATA_HOME", ".local/share",
                                     "nomen"};

void PrepareProcess() {
  os::FillStandardDescriptors();
  // Past a limit on file size, a write fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // A core file would hold keys and plaintext.
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
}

Status Run(int argc, const char* const* argv) {
  NOMEN_ASSIGN(const Options options, ParseOptions(argc, argv));
  if (options.action == Action::kHelp) return PrintResult(options.help);
  // For every command, this refuses a NOMEN_SIMD that cannot be obeyed.
  NOMEN_ASSIGN(const std::string version, os::VersionLine("nomen"));
  if (options.action == Action::kVersion) return PrintResult(version + "\n");

  NOMEN_ASSIGN(const os::Path home, os::FindStateDirectory(options.home, kHome));
  const Context context{options, home, Keyring::InDirectory(home)};
  switch (options.action) {
    case Action::kTrust:
      return RunTrust(context);
    case Action::kEnroll:
      return RunEnroll(context);
    case Action::kFetch:
      return RunFetch(context);
    case Action::kEncrypt:
      return RunEncrypt(context);
    case Action::kDecrypt:
      return RunDecrypt(context);
    default:
      return RunStatus(context);
  }
}

}  // namespace
}  // namespace nomen::cli

int main(int argc, char** argv) {
  nomen::cli::PrepareProcess();
  const nomen::Status status = nomen::cli::Run(argc, argv);
  return status.ok() ? 0 : nomen::cli::PrintError(status.error());
}
