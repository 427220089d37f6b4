// Opening a seal with what the flags, the configuration or the terminal give (docs/custody.md).

#ifndef NOMEN_SERVER_CLI_SEALS_H_
#define NOMEN_SERVER_CLI_SEALS_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "seal/secret_input.h"
#include "server/cli/context.h"
#include "server/rpc/unsealer.h"

namespace nomen::daemon_cli {

// `flags`, then those that give a seal's secret.
std::vector<Flag> WithSealFlags(std::vector<Flag> flags);

// From the flags `stem`-file and `stem`-fd. With neither, it is the terminal.
Result<seal::SecretSource> SourceOf(const command_line::Arguments& arguments,
                                    const std::string& stem);

// Where `reseal` keeps the key that is to replace `key_file`, until the store has changed.
os::Path NextKeyFile(const os::Path& key_file);

// Where each kind of secret would come from. A flag overrides the configuration.
struct SealInput {
  // The command has WithSealFlags.
  static Result<SealInput> Of(const Context& context, const config::Config& config);

  // The storage key, from whichever of `seals` the secret opens. They all wrap the same key, and
  // the first is asked for unless the flags are for another's kind. `of` names what is sealed.
  Result<SecretKey> Open(const std::vector<authority::StoredSeal>& seals,
                         std::string_view of) const;

  // Fails with kInvalidInput if the flags are for another kind.
  Status ExpectKind(seal::Kind kind, std::string_view of) const;

  // Those in the files, or if there are no files, those in one typed line.
  Result<std::vector<seal::FoundShare>> ReadShares(std::string_view prompt) const;

  std::optional<seal::Kind> named;  // The kind that the flags are for.
  os::Path key_file;
  seal::SecretSource passphrase;
  std::string pkcs11_uri;
  seal::SecretSource pin;
  std::vector<seal::SecretSource> shares;
};

// For a daemon, which never asks. It is open if the secret is at hand, and a wrong secret is an
// error. The command has WithSealFlags.
Result<std::unique_ptr<rpc::Unsealer>> BeginUnsealing(const Context& context, store::Store& store,
                                                      authority::Log& log);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_SEALS_H_
