// What `serve` runs by: nomend.toml, its flags, and the files that those name.

#ifndef NOMEN_SERVER_CLI_SETUP_H_
#define NOMEN_SERVER_CLI_SETUP_H_

#include <memory>
#include <string>

#include "server/cli/context.h"
#include "server/config/config.h"
#include "server/rpc/server.h"

namespace nomen::daemon_cli {

// Every part of it has been checked, so a reload can take all of it or none.
struct Setup {
  // Fails with kInvalidInput. `log` must outlive the result.
  static Result<Setup> Load(const Context& context, authority::Log& log);

  // The same for a daemon that runs by `this`. It also refuses to trade a supplied certificate that
  // is valid at `now` for one that is not, or a file for the defaults.
  Result<Setup> Reload(const Context& context, authority::Log& log, Time now) const;

  // Reads the supplied certificate's files alone. False if there are none, or they are unchanged.
  Result<bool> RefreshCertificate(const os::Path& directory, Time now);

  // The keys that differ in `next` and are read only at a start, as a list for people.
  std::string NeedingRestart(const Setup& next) const;

  rpc::ServerOptions ServerOptions(const os::Path& directory, const Bundle& bundle) const;

  config::Config config;  // With the flags applied, the store's full URL, and a verifier.
  rpc::LiveOptions live;
  bool has_file;
};

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_SETUP_H_
