#include "os/program.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "core/base/check.h"
#include "core/base/printable.h"
#include "nomen/version.h"

namespace nomen::os {
namespace {

Path FromEnvironment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

}  // namespace

void FillStandardDescriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void PrepareClientProcess() {
  FillStandardDescriptors();
  std::signal(SIGXFSZ, SIG_IGN);
  // A core file would hold keys and plaintext. The limit does not stop one that goes to a pipe.
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  prctl(PR_SET_DUMPABLE, 0);
}

int ExitStatusOf(Code code) {
  switch (code) {
    case Code::kOk:
      return 0;
    case Code::kFailed:
      return 1;
    case Code::kInvalidInput:
      return 2;
    case Code::kDamaged:
      return 3;
    case Code::kNoKey:
    case Code::kUnauthenticated:
    case Code::kRefused:
    case Code::kTooEarly:
      return 4;
    case Code::kUnavailable:
    case Code::kOverloaded:
      return 5;
  }
  return 1;
}

int Report(std::string_view program, const Error& error) {
  std::string text = std::string(program) + ": " + Printable(error.message) + "\n";
  if (!error.hint.empty()) text += "hint: " + Printable(error.hint) + "\n";
  // There is nowhere left to report a failure of this write.
  static_cast<void>(WriteFully(STDERR_FILENO, "standard error", AsBytes(text)));
  return ExitStatusOf(error.code);
}

Result<std::string> VersionLine(std::string_view program) {
  NOMEN_ASSIGN(const std::string_view target, SimdTarget());
  return std::string(program) + " " + std::string(Version()) + " (simd: " + std::string(target) +
         ")";
}

Result<Path> FindStateDirectory(const Path& chosen, const StateLocation& location) {
  if (!chosen.empty()) return chosen;
  if (Path named = FromEnvironment(location.variable); !named.empty()) return named;
  // The XDG specification says to ignore a relative path.
  if (const Path base = FromEnvironment(location.xdg_variable); base.is_absolute()) {
    return base / location.folder;
  }
  if (const Path home = FromEnvironment("HOME"); !home.empty()) {
    return home / location.xdg_default / location.folder;
  }
  return Error(Code::kInvalidInput, "there is no home directory to keep state in",
               std::string("pass ") + location.flag + " or set " + location.variable);
}

}  // namespace nomen::os
