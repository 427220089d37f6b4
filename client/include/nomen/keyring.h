// What a device holds: the authorities that it trusts, its enrolments and its keys. It decrypts
// with no network. nomen/client.h fills it.

#ifndef NOMEN_KEYRING_H_
#define NOMEN_KEYRING_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "nomen/bundle.h"
#include "nomen/identity.h"
#include "nomen/period.h"
#include "nomen/result.h"
#include "nomen/stream.h"

namespace nomen {

namespace keyring {
class Home;
}  // namespace keyring

// This device may fetch the keys of `identity` from `authority`.
struct Enrolment {
  Fingerprint authority;
  Identity identity;

  bool operator==(const Enrolment&) const = default;
};

// Each of these narrows the choice of key. With neither, any that fits is used.
struct DecryptOptions {
  std::optional<Fingerprint> authority = {};
  std::optional<Identity> identity = {};
};

// The key that opened a message. Nothing in a message says who sent it.
struct Decrypted {
  Fingerprint authority;
  Identity identity;
  Period period;
};

// Copies share one keyring. Every call is thread-safe, and processes may share a directory. Any
// call fails with kFailed if a file that it needs is unreadable or damaged, or cannot be written.
class Keyring {
 public:
  // The directory is made by the first call that writes. Reading needs no write access. Every call
  // fails with kFailed if it belongs to a user other than this one or root, or if others may write
  // to it.
  static Keyring InDirectory(const std::filesystem::path& home);

  // Gone with its last copy, device keys and all.
  static Keyring InMemory();

  // Opens a sealed keyring with its passphrase or its token's PIN, for all its copies. Fails with
  // kInvalidInput if that is wrong, as every call that needs a key does until this has succeeded.
  // It does nothing to a keyring that has no seal.
  Status Unseal(std::string_view secret);

  // Adds an authority, or takes a later bundle of a known one. Fails with kInvalidInput, and keeps
  // what it has, if the bundle is older than that.
  Status Trust(const Bundle& bundle);

  Result<std::vector<Bundle>> Authorities() const;
  Result<std::vector<Enrolment>> Enrolments() const;

  // Opens a message with a key that is at hand. Memory does not grow with the plaintext.
  //
  // Fails with kNoKey, before it writes, if there is no such key, and with kDamaged if the message
  // was cut or changed. `plaintext` is given only authentic bytes, but after a failure they are
  // not all of them: discard what it has.
  Result<Decrypted> Decrypt(Source& message, Sink& plaintext,
                            const DecryptOptions& options = {}) const;

  // For Nomen's own use.
  keyring::Home& home() const { return *home_; }

 private:
  explicit Keyring(std::shared_ptr<keyring::Home> home) : home_(std::move(home)) {}

  std::shared_ptr<keyring::Home> home_;
};

}  // namespace nomen

#endif  // NOMEN_KEYRING_H_
