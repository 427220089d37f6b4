// ML-KEM-1024 (FIPS 203).

#ifndef NOMEN_CORE_MLKEM_MLKEM_H_
#define NOMEN_CORE_MLKEM_MLKEM_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/symmetric/random.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::mlkem {

inline constexpr size_t kPublicKeySize = 1568;
inline constexpr size_t kPrivateKeySize = 3168;
inline constexpr size_t kCiphertextSize = 1568;

using Ciphertext = std::array<uint8_t, kCiphertextSize>;

struct Encapsulation {
  Ciphertext ciphertext;
  SecretKey shared_key;
};

class PublicKey {
 public:
  // Applies the standard's input checks. Fails with kInvalidInput.
  static Result<PublicKey> Parse(ByteView bytes);

  ByteView bytes() const { return bytes_; }

  // Draws the 32-byte message m from `random`.
  Result<Encapsulation> Encapsulate(Random& random) const;

 private:
  friend class PrivateKey;
  PublicKey() = default;

  std::array<uint8_t, kPublicKeySize> bytes_{};
};

class PrivateKey {
 public:
  // Draws d and then z from `random`.
  static Result<PrivateKey> Generate(Random& random);

  // Takes the standard's encoding and applies its input checks. Fails with kInvalidInput.
  static Result<PrivateKey> Parse(ByteView secret);

  const Secret<kPrivateKeySize>& Serialize() const { return secret_; }
  PublicKey public_key() const;

  // A wrong ciphertext gives an unrelated key, not an error.
  SecretKey Decapsulate(const Ciphertext& ciphertext) const;

 private:
  PrivateKey() = default;

  Secret<kPrivateKeySize> secret_;
};

}  // namespace nomen::mlkem

#endif  // NOMEN_CORE_MLKEM_MLKEM_H_
