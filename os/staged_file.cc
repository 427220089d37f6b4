#include "os/staged_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <string>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/symmetric/random.h"

namespace nomen::os {
namespace {

// Static, because a handler may still be reading it on another thread as the file is destroyed.
std::array<char, PATH_MAX> doomed_path;
std::atomic<bool> doomed = false;

void RemoveAndDie(int number) {
  if (doomed) unlink(doomed_path.data());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void RemoveOnSignal(const Path& path) {
  doomed_path[path.native().copy(doomed_path.data(), doomed_path.size() - 1)] = '\0';
  doomed = true;
  for (int number = 1; number < NSIG; ++number) {
    const bool harmless = number == SIGCHLD || number == SIGCONT || number == SIGTSTP ||
                          number == SIGTTIN || number == SIGTTOU || number == SIGURG ||
                          number == SIGWINCH;
    // One that is ignored, as under nohup, stays ignored.
    struct sigaction action {};
    if (harmless || sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) {
      continue;
    }
    action.sa_handler = RemoveAndDie;
    sigaction(number, &action, nullptr);
  }
}

Path DirectoryOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// The only way for an unprivileged process to give a name to a file that has none.
std::string LinkTo(const Descriptor& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

bool Link(const Descriptor& file, const Path& name) {
  return linkat(AT_FDCWD, LinkTo(file).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

Result<std::unique_ptr<StagedFile>> StagedFile::Create(const Path& target, mode_t mode) {
  auto staged = std::make_unique<StagedFile>(target);
  Descriptor& file = staged->file_;
  file = Descriptor(open(DirectoryOf(target).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  if (file.valid() && access(LinkTo(file).c_str(), F_OK) == 0) return staged;

  NOMEN_TRY(staged->ChooseName());
  Descriptor named(open(staged->temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  if (!named.valid()) return SystemError("create", target);
  file = std::move(named);
  return staged;
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  doomed = false;
}

// The name is marked for removal before the file has it, which leaves no gap for a signal. It is
// too random to be another file's.
Status StagedFile::ChooseName() {
  std::array<uint8_t, 16> unique;
  NOMEN_TRY(SystemRandom().Fill(unique));
  temporary_ = DirectoryOf(target_) / (".nomen-" + ToHex(unique));
  RemoveOnSignal(temporary_);
  return {};
}

Status StagedFile::Commit() {
  // A network file system reports a failed write only when some descriptor of the file is closed.
  if (close(dup(file_.get())) != 0) return SystemError("write", target_);
  if (temporary_.empty()) {
    if (Link(file_, target_)) return {};
    if (errno != EEXIST) return SystemError("create", target_);
    // A link cannot replace a file, so this needs a name to rename it from.
    NOMEN_TRY(ChooseName());
    if (!Link(file_, temporary_)) return SystemError("replace", target_);
  }
  if (rename(temporary_.c_str(), target_.c_str()) != 0) return SystemError("replace", target_);
  temporary_.clear();
  return {};
}

}  // namespace nomen::os
