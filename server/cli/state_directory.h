// The files of an authority (docs/formats/state.md). Its store may be elsewhere.

#ifndef NOMEN_SERVER_CLI_STATE_DIRECTORY_H_
#define NOMEN_SERVER_CLI_STATE_DIRECTORY_H_

#include <functional>
#include <string>
#include <utility>

#include "os/file.h"
#include "server/config/config.h"

namespace nomen::daemon_cli {

// A link that leads nowhere exists too: its volume may only be unmounted.
Result<bool> Exists(const os::Path& path);

class StateDirectory {
 public:
  // `config` stands in for nomend.toml, unless it is empty.
  explicit StateDirectory(os::Path path, os::Path config = {})
      : path_(std::move(path)), config_(std::move(config)) {}

  const os::Path& path() const { return path_; }
  os::Path database() const { return path_ / "authority.db"; }
  os::Path config() const { return config_.empty() ? path_ / "nomend.toml" : config_; }
  os::Path seal_key() const;  // Where init puts it.

  // Fails with kInvalidInput if nothing here is an authority's: no database, no configuration that
  // names a store, and no daemon's socket.
  Status ExpectAuthority() const;
  // Fails with kInvalidInput if the database is here.
  Status ExpectNoAuthority() const;

  // The defaults, if there is no such file.
  Result<config::Config> LoadConfig() const;
  // For OpenStore.
  std::string StoreUrl(const config::Config& config) const;

  // Keeps every other init and daemon out, until the descriptor closes. Fails with kInvalidInput
  // unless the directory is this user's alone.
  Result<os::Descriptor> Lock() const;

  // `fill` writes the database, the configuration and any key, durably, into the directory that it
  // is given. They then appear here as one: after a crash there is a whole authority, or nothing in
  // the way of another try.
  // Fails with kInvalidInput rather than replace any file.
  Status Create(const std::function<Status(const StateDirectory&)>& fill) const;

  // For a store elsewhere: makes and locks the directory, and fails as Create does if it has a key
  // or a configuration.
  Result<os::Descriptor> Claim() const;

  // Removes what an interrupted Create left. The caller holds the lock.
  Status Tidy() const;

 private:
  StateDirectory staging() const { return StateDirectory(path_ / ".unfinished-init"); }
  Status ExpectNoRemains() const;
  Status Install(const std::function<Status(const StateDirectory&)>& fill) const;

  os::Path path_;
  os::Path config_;
};

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_STATE_DIRECTORY_H_
