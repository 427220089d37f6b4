// A seal that has been opened. It stands in for the seal where the secret is not to be asked again.

#ifndef NOMEN_SEAL_UNSEALED_H_
#define NOMEN_SEAL_UNSEALED_H_

#include "core/base/locked.h"
#include "seal/seal.h"

namespace nomen::seal {

class Unsealed final : public Seal {
 public:
  Unsealed(Kind kind, const SecretKey& key) : kind_(kind), key_(MakeLocked<SecretKey>(key)) {}

  const SecretKey& storage_key() const { return *key_; }

  Kind kind() const override { return kind_; }
  Result<Bytes> Wrap(const SecretKey&, Random&) const override {
    return Error(Code::kFailed, "a seal cannot be closed without its secret");
  }
  Result<SecretKey> Unwrap(ByteView) const override { return *key_; }

 private:
  Kind kind_;
  Locked<SecretKey> key_;
};

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_UNSEALED_H_
