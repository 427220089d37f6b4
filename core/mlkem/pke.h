// K-PKE, the encryption scheme inside ML-KEM-1024 (FIPS 203, section 5). It is not safe against
// chosen ciphertexts: use mlkem.h.

#ifndef NOMEN_CORE_MLKEM_PKE_H_
#define NOMEN_CORE_MLKEM_PKE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/mlkem/mlkem.h"

namespace nomen::mlkem::pke {

inline constexpr size_t kDecryptionKeySize = 1536;

using Seed = std::span<const uint8_t, 32>;
using EncryptionKey = std::span<const uint8_t, kPublicKeySize>;
using DecryptionKey = std::span<const uint8_t, kDecryptionKeySize>;

void Generate(Seed d, std::span<uint8_t, kPublicKeySize> encryption_key,
              std::span<uint8_t, kDecryptionKeySize> decryption_key);

// The standard's modulus check.
bool IsWellFormed(EncryptionKey key);

void Encrypt(EncryptionKey key, Seed message, Seed coins, std::span<uint8_t, kCiphertextSize> out);

Secret<32> Decrypt(DecryptionKey key, const Ciphertext& ciphertext);

}  // namespace nomen::mlkem::pke

#endif  // NOMEN_CORE_MLKEM_PKE_H_
