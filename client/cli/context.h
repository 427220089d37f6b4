// What every command starts from: its options, its keyring, and the choices that those settle.

#ifndef NOMEN_CLIENT_CLI_CONTEXT_H_
#define NOMEN_CLIENT_CLI_CONTEXT_H_

#include <optional>
#include <vector>

#include "client/cli/options.h"
#include "client/rpc/agent.h"
#include "nomen/keyring.h"
#include "os/file.h"

namespace nomen::cli {

struct Context {
  const Options& options;
  os::Path home;
  Keyring keyring;
};

// It loads the network's libraries only if one of its calls turns out to need them.
rpc::Agent AgentOf(const Context& context);

// The authority that --authority names, or without that flag, all that are trusted.
Result<std::vector<Bundle>> ChosenAuthorities(const Context& context);

// The same, where there must be exactly one.
Result<Bundle> OneAuthority(const Context& context);

// From --as.
Result<std::optional<Identity>> ChosenIdentity(const Context& context);

void WarnIfStale(const Bundle& bundle);

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_CONTEXT_H_
