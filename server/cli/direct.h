// For the commands that open the store themselves, with no daemon.

#ifndef NOMEN_SERVER_CLI_DIRECT_H_
#define NOMEN_SERVER_CLI_DIRECT_H_

#include <memory>
#include <string>

#include "server/cli/context.h"
#include "server/store/store.h"

namespace nomen::daemon_cli {

inline constexpr Flag kStoreFlag = {"--store", "URL", "A SQLite path, or a postgresql:// URL"};

// A path in nomend.toml starts at the state directory, and one that is typed does not.
Result<os::Path> Absolute(const os::Path& typed);
// What --store gives, as nomend.toml would hold it. Empty without that flag.
Result<std::string> TypedStore(const Context& context);

// The directory's, with --store. Fails if others could have written it: it can name code to load.
Result<config::Config> ConfigOf(const Context& context);

// The store of an authority that exists.
Result<std::unique_ptr<store::Store>> StoreOf(const Context& context, const config::Config& config);

// To a command that asks no daemon, a failing SQLite store is a failing disk.
Status AsLocalFailure(const config::Config& config, Status status);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_DIRECT_H_
