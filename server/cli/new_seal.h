// A seal that a command is to make, as its flags describe it (docs/custody.md).

#ifndef NOMEN_SERVER_CLI_NEW_SEAL_H_
#define NOMEN_SERVER_CLI_NEW_SEAL_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "seal/secret_input.h"
#include "seal/shares.h"
#include "server/authority/stored_seal.h"
#include "server/cli/context.h"

namespace nomen::daemon_cli {

// Where a command opens one seal and makes another, the second's flags start with --new.
enum class Naming { kPlain, kNew };

// `flags`, then those for a new seal's secret. The command declares --seal itself.
std::vector<Flag> WithNewSealFlags(Naming naming, std::vector<Flag> flags);

// Use it in this order: Of, Ask, then Make or Wrap.
class NewSeal {
 public:
  // Checks the flags, and reads and writes nothing. The default kind is the key file.
  static Result<NewSeal> Of(const Context& context, Naming naming);

  // Reads the passphrase or the PIN. `of` names what is to be sealed.
  Status Ask(std::string_view of);

  // Puts the secret in its owner's hands, so call it before anything depends on the seal: it hands
  // out the shares, or makes the key file if that is missing. The seal lasts as long as this.
  Result<const seal::Seal*> Make(const os::Path& default_key_file);
  // Make, then wraps the key and checks that it comes back.
  Result<authority::StoredSeal> Wrap(const SecretKey& storage_key,
                                     const os::Path& default_key_file);

  // Sets what an authority under this seal needs to find it. That is never a passphrase or a PIN.
  void Describe(seal::Location& location) const;
  // Tells the operator what to keep.
  void Advise(const os::Path& default_key_file) const;

  seal::Kind kind() const { return kind_; }
  const os::Path& key_file() const { return key_file_; }  // Empty unless a flag names it.
  bool prints_shares() const { return shares_ && shares_directory_.empty(); }

 private:
  NewSeal() = default;
  Status PlanShares(const Context& context);
  Status HandOutShares() const;

  seal::Kind kind_ = seal::Kind::kKeyFile;
  os::Path key_file_;
  std::string pkcs11_uri_;
  seal::SecretSource source_;
  std::optional<seal::Shares> shares_;
  os::Path shares_directory_;
  std::unique_ptr<seal::Seal> seal_;
};

// Makes a file of a secret, durably and for its owner alone. Fails if anything has that name.
Status CreateSecretFile(const os::Path& path, ByteView secret);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_NEW_SEAL_H_
