// Secrets at rest are encrypted under one storage key. A seal is what protects that key
// (docs/formats/seals.md).

#ifndef NOMEN_SEAL_SEAL_H_
#define NOMEN_SEAL_SEAL_H_

#include <cstdint>
#include <string_view>

#include "core/base/secret.h"
#include "core/symmetric/random.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::seal {

// The values are those that the formats store.
enum class Kind : uint8_t {
  kKeyFile = 1,
  kPassphrase = 2,
  kShares = 3,
  kPkcs11 = 4,
};

// "key-file", "passphrase", "shares" or "pkcs11".
std::string_view KindName(Kind kind);
// Both fail with kInvalidInput.
Result<Kind> ParseKind(std::string_view name);
Result<Kind> KindFromByte(uint8_t stored);

class Seal {
 public:
  virtual ~Seal() = default;

  virtual Kind kind() const = 0;

  // Bytes that may be stored beside the data, and from which only this seal recovers `key`. Nobody
  // without the seal's secret can make any.
  virtual Result<Bytes> Wrap(const SecretKey& key, Random& random) const = 0;

  // Fails with kInvalidInput if another seal made `wrapped`, or if it was changed.
  virtual Result<SecretKey> Unwrap(ByteView wrapped) const = 0;
};

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_SEAL_H_
