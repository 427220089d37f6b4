// Finds the key for a message in a keyring, or says exactly which key is missing.

#ifndef NOMEN_CLIENT_KEYRING_UNLOCK_H_
#define NOMEN_CLIENT_KEYRING_UNLOCK_H_

#include <optional>
#include <string>

#include "client/keyring/home.h"
#include "core/envelope/header.h"
#include "nomen/keyring.h"

namespace nomen::keyring {

// A header that has opened.
struct Unlocked {
  Decrypted with;
  SecretKey payload_key;
};

// The bundle of the message's authority. Fails with kNoKey if that is not trusted or not the one in
// `options`, and with kDamaged if the header does not fit it.
Result<Bundle> BundleFor(const Home& home, const envelope::Header& header,
                         const DecryptOptions& options);

// The names whose keys could open the message.
Names Candidates(const envelope::Header& header, const DecryptOptions& options);

// Nothing if the message is not for that key.
Result<std::optional<Unlocked>> TryKey(const envelope::Header& header, const HeldKey& key);

// Tries the keys at hand. Fails with kNoKey or kDamaged.
Result<Unlocked> Unlock(const Home& home, const Bundle& bundle, const envelope::Header& header,
                        const DecryptOptions& options);

// For the end of an error: when the message's period starts, if that is still to come.
std::string LockNote(const envelope::Header& header);

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_UNLOCK_H_
