// How a program gets the secret of a keyring's seal (docs/keyring.md).

#ifndef NOMEN_CLIENT_KEYRING_OPENER_H_
#define NOMEN_CLIENT_KEYRING_OPENER_H_

#include "client/keyring/vault.h"
#include "seal/secret_input.h"

namespace nomen::keyring {

struct SecretSources {
  seal::SecretSource passphrase = {};
  seal::SecretSource pin = {};
};

// Reads the secret only when the seal must open. For a source that is not set, it reads the file
// that $NOMEN_PASSPHRASE_FILE or $NOMEN_PIN_FILE names, or else asks on the terminal.
Vault::Opener OpenerFrom(SecretSources sources = {});

// `secret` is the passphrase or the PIN, whichever the seal takes.
Vault::Opener OpenerWith(ByteView secret);

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_OPENER_H_
