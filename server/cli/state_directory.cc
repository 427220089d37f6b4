#include "server/cli/state_directory.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "core/base/check.h"
#include "server/store/open.h"

namespace nomen::daemon_cli {
namespace {

Status Link(const os::Path& from, const os::Path& to) {
  if (link(from.c_str(), to.c_str()) != 0) return os::SystemError("create", to);
  return {};
}

Status RemoveIfLinkTo(const os::Path& staged, const os::Path& path) {
  std::error_code absent;
  if (std::filesystem::equivalent(staged, path, absent) && unlink(path.c_str()) != 0) {
    return os::SystemError("remove", path);
  }
  return {};
}

}  // namespace

Result<bool> Exists(const os::Path& path) {
  struct stat ignored {};
  if (lstat(path.c_str(), &ignored) == 0) return true;
  if (errno == ENOENT || errno == ENOTDIR) return false;
  return os::SystemError("look for", path);
}

os::Path StateDirectory::seal_key() const { return path_ / config::kDefaultSealKeyFile; }

Status StateDirectory::ExpectAuthority() const {
  for (const os::Path& file : {database(), path_ / "admin.sock"}) {
    NOMEN_ASSIGN(const bool present, Exists(file));
    if (present) return {};
  }
  NOMEN_ASSIGN(const config::Config configured, LoadConfig());
  if (!configured.store.empty()) return {};
  return Error(Code::kInvalidInput, "there is no authority in " + path_.string(),
               "make one with `nomend init`, or name its directory with --dir");
}

Result<config::Config> StateDirectory::LoadConfig() const {
  NOMEN_ASSIGN(const bool present, Exists(config()));
  if (!present) return config::Config();
  return config::LoadConfig(config());
}

std::string StateDirectory::StoreUrl(const config::Config& config) const {
  const std::optional<os::Path> file =
      config.store.empty() ? database().filename() : store::SqlitePath(config.store);
  if (!file) return config.store;
  // The prefix keeps a colon in the directory's name from passing for a scheme.
  return "sqlite:" + (path_ / *file).string();
}

Status StateDirectory::ExpectNoAuthority() const {
  NOMEN_ASSIGN(const bool present, Exists(database()));
  if (!present) return {};
  return Error(Code::kInvalidInput, path_.string() + " holds an authority already",
               "run it with `nomend serve`, or make another elsewhere with --dir");
}

Status StateDirectory::ExpectNoRemains() const {
  // SQLite would replay another database's log into the new one.
  for (const os::Path& file : {seal_key(), config(), database().concat("-wal")}) {
    NOMEN_ASSIGN(const bool present, Exists(file));
    if (present) {
      return Error(Code::kInvalidInput, file.string() + " exists, and may be another authority's",
                   "move it away, or choose another directory with --dir");
    }
  }
  return {};
}

Result<os::Descriptor> StateDirectory::Lock() const {
  NOMEN_TRY(os::CheckPrivateDirectory(path_));
  Result<os::Descriptor> lock = os::LockFile(path_ / "nomend.lock", os::IfLocked::kFail);
  if (lock.code() != Code::kUnavailable) return lock;
  return Error(Code::kFailed, "another nomend is using " + path_.string(),
               "see it with `nomend status`, and stop it first");
}

Result<os::Descriptor> StateDirectory::Claim() const {
  NOMEN_TRY(ExpectNoAuthority());  // Before the lock too, which its daemon may hold.
  NOMEN_TRY(os::MakePrivateDirectory(path_));
  NOMEN_ASSIGN(os::Descriptor lock, Lock());
  NOMEN_TRY(ExpectNoAuthority());
  NOMEN_TRY(Tidy());
  NOMEN_TRY(ExpectNoRemains());
  return lock;
}

Status StateDirectory::Create(const std::function<Status(const StateDirectory&)>& fill) const {
  NOMEN_ASSIGN(const os::Descriptor lock, Claim());
  const Status installed = Install(fill);
  const Status tidied = Tidy();
  return installed.ok() ? tidied : installed;
}

// The directory itself may be a mount point, so it cannot be renamed into place. The key and the
// configuration are linked instead, which lets Tidy tell them from an operator's files. Moving the
// database is the step that commits.
Status StateDirectory::Install(const std::function<Status(const StateDirectory&)>& fill) const {
  const StateDirectory staged = staging();
  NOMEN_TRY(os::MakePrivateDirectory(staged.path()));
  NOMEN_TRY(fill(staged));
  // Closing the database folds its log into it, unless the disk is full.
  NOMEN_ASSIGN(const bool log_remains, Exists(staged.database().concat("-wal")));
  if (log_remains) return Error(Code::kFailed, "cannot finish writing " + database().string());
  NOMEN_ASSIGN(const bool has_key, Exists(staged.seal_key()));
  if (has_key) NOMEN_TRY(Link(staged.seal_key(), seal_key()));
  NOMEN_TRY(Link(staged.config(), config()));
  NOMEN_TRY(os::SyncDirectory(path_));
  if (std::rename(staged.database().c_str(), database().c_str()) != 0) {
    return os::SystemError("create", database());
  }
  return os::SyncDirectory(path_);
}

Status StateDirectory::Tidy() const {
  const StateDirectory staged = staging();
  NOMEN_ASSIGN(const bool interrupted, Exists(staged.path()));
  if (!interrupted) return {};
  NOMEN_ASSIGN(const bool uncommitted, Exists(staged.database()));
  NOMEN_ASSIGN(const bool committed, Exists(database()));
  if (uncommitted && !committed) {
    NOMEN_TRY(RemoveIfLinkTo(staged.seal_key(), seal_key()));
    NOMEN_TRY(RemoveIfLinkTo(staged.config(), config()));
    NOMEN_TRY(os::SyncDirectory(path_));
  }
  std::error_code error;
  std::filesystem::remove_all(staged.path(), error);
  if (error) {
    return Error(Code::kFailed, "cannot remove " + staged.path().string() + ": " + error.message());
  }
  return os::SyncDirectory(path_);
}

}  // namespace nomen::daemon_cli
