// The files of an authority (docs/formats/state.md). A directory holds one exactly when it holds
// the database.

#ifndef NOMEN_SERVER_CLI_STATE_DIRECTORY_H_
#define NOMEN_SERVER_CLI_STATE_DIRECTORY_H_

#include <functional>
#include <utility>

#include "os/file.h"

namespace nomen::daemon_cli {

class StateDirectory {
 public:
  explicit StateDirectory(os::Path path) : path_(std::move(path)) {}

  const os::Path& path() const { return path_; }
  os::Path database() const { return path_ / "authority.db"; }
  os::Path config() const { return path_ / "nomend.toml"; }
  os::Path seal_key() const;  // Where init puts it.

  // Fails with kInvalidInput if there is no authority here.
  Status ExpectAuthority() const;

  // Keeps every other init and daemon out, until the descriptor closes. Fails with kInvalidInput
  // unless the directory is this user's alone.
  Result<os::Descriptor> Lock() const;

  // `fill` writes the three files, durably, into the directory that it is given. They then appear
  // here as one: after a crash there is a whole authority, or nothing in the way of another try.
  // Fails with kInvalidInput rather than replace any file.
  Status Create(const std::function<Status(const StateDirectory&)>& fill) const;

  // Removes what an interrupted Create left. The caller holds the lock.
  Status Tidy() const;

 private:
  StateDirectory staging() const { return StateDirectory(path_ / ".unfinished-init"); }
  Status ExpectNoAuthority() const;
  Status ExpectNoRemains() const;
  Status Install(const std::function<Status(const StateDirectory&)>& fill) const;

  os::Path path_;
};

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_STATE_DIRECTORY_H_
