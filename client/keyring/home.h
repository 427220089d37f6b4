// The contents of a keyring, by type (docs/formats/keyring.md).

#ifndef NOMEN_CLIENT_KEYRING_HOME_H_
#define NOMEN_CLIENT_KEYRING_HOME_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "client/keyring/store.h"
#include "core/ibe/kem.h"
#include "core/trust/invite.h"
#include "core/trust/key_request.h"
#include "nomen/bundle.h"

namespace nomen::keyring {

// Stands for an invite without giving its secret away.
using InviteTag = Digest;
InviteTag TagOf(const trust::Invite& invite);

// This device's enrolment as one identity.
struct Device {
  Identity identity;
  InviteTag invite;
  SecretBytes key;  // For ParseDeviceKey.
  Bytes endorsement;
  std::optional<Time> ends;
};

Result<falcon::PrivateKey> ParseDeviceKey(const Bundle& bundle, const SecretBytes& secret);

struct HeldKey {
  Identity identity;
  ibe::UserKey key;
};

// Some names, or with nothing, all that there are.
using Names = std::optional<std::vector<Identity>>;

enum class Trusted { kAdded, kUpdated, kUnchanged };

// Thread-safe. A damaged file is kFailed, with its path and its remedy.
class Home {
 public:
  explicit Home(std::unique_ptr<Store> store) : store_(std::move(store)) {}

  Result<std::vector<Fingerprint>> Authorities() const;
  Result<std::optional<Bundle>> FindBundle(const Fingerprint& authority) const;
  // The same, where an unknown authority is kInvalidInput.
  Result<Bundle> GetBundle(const Fingerprint& authority) const;
  // The bundle that a new one must not be older than. A damaged one counts as none.
  Result<std::optional<Bundle>> FindFloor(const Fingerprint& authority) const;
  // Fails with kInvalidInput if the bundle is below the floor.
  Result<Trusted> Trust(const Bundle& bundle);

  Result<std::vector<Device>> Devices(const Fingerprint& authority, const Names& names = {}) const;
  // The device key to send with an invite: the one that was sent with it before, or else `fresh`,
  // which is then durable.
  Result<SecretBytes> BeginEnrolment(const trust::Invite& invite, const SecretBytes& fresh);
  // Replaces any earlier enrolment as that identity.
  Status FinishEnrolment(const Fingerprint& authority, const Device& device);
  // Does nothing if another enrolment has replaced this one meanwhile.
  Status UpdateDevice(const Fingerprint& authority, const Device& device);

  // The checked keys of these names for one of the bundle's generations and a period, with an error
  // in place of each that is unusable. The time that it takes does not depend on other periods.
  Result<std::vector<Result<HeldKey>>> FindKeys(const Bundle& bundle, uint32_t generation,
                                                const Period& period, const Names& names) const;
  Status AddKeys(const Fingerprint& authority, std::span<const trust::DeliveredKey> keys);
  // By identity, generation and period. It goes by the files' names, and does not check each key.
  Result<std::vector<trust::KeyName>> ListKeys(const Fingerprint& authority) const;

 private:
  std::unique_ptr<Store> store_;
};

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_HOME_H_
