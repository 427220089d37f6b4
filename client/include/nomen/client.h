// A keyring that talks to its authorities: it enrols, and fetches keys as they are needed.

#ifndef NOMEN_CLIENT_H_
#define NOMEN_CLIENT_H_

#include <chrono>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "nomen/bundle.h"
#include "nomen/identity.h"
#include "nomen/keyring.h"
#include "nomen/period.h"
#include "nomen/result.h"
#include "nomen/stream.h"

namespace nomen {

// How long one call may spend on the network, counted from when it first needs it.
using Timeout = std::chrono::milliseconds;
inline constexpr Timeout kDefaultTimeout = std::chrono::seconds(30);

struct FetchOptions {
  // With none: the present period, and each later one that the authority allows.
  std::vector<Period> periods = {};
  // Whose keys, if not the enrolled identity's own.
  std::optional<Identity> name = {};
};

// Cheap to copy, and thread-safe. Each call tries the authority's addresses in turn, waits out
// overload within its timeout, and is safe to repeat. Besides the keyring's errors, any fails with
//   kUnavailable, kOverloaded   no address could serve in time
//   kUnauthenticated            the other side is not that authority, or does not know this device
//   kRefused, kTooEarly         the authority's policy forbids it, or the period has not started
class Client {
 public:
  explicit Client(Keyring keyring) : keyring_(std::move(keyring)) {}

  // Fetches the bundle from HOST:PORT, and trusts it if it has this fingerprint.
  Result<Bundle> Trust(std::string_view address, const Fingerprint& fingerprint,
                       Timeout timeout = kDefaultTimeout);

  // Brings the bundle of a trusted authority up to date. Fails with kInvalidInput for another.
  Result<Bundle> Refresh(const Fingerprint& authority, Timeout timeout = kDefaultTimeout);

  // Trusts the invite's authority, enrols a new device key, and fetches as Fetch does. After a
  // lost reply or a crash, call it again with the same invite. A malformed one is kInvalidInput.
  Result<Enrolment> Enroll(std::string_view invite, Timeout timeout = kDefaultTimeout);

  // Refreshes the bundle and the device's endorsement, and fetches the keys that are not at hand.
  // Fails with kNoKey if there is no such enrolment.
  Status Fetch(const Enrolment& enrolment, const FetchOptions& options = {},
               Timeout timeout = kDefaultTimeout);

  // As Keyring::Decrypt, but fetches a missing key of an enrolled identity. It keeps that key if
  // the keyring can be written.
  Result<Decrypted> Decrypt(Source& message, Sink& plaintext, const DecryptOptions& options = {},
                            Timeout timeout = kDefaultTimeout);

 private:
  Keyring keyring_;
};

}  // namespace nomen

#endif  // NOMEN_CLIENT_H_
