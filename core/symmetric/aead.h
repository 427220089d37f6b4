// AES-256-GCM.

#ifndef NOMEN_CORE_SYMMETRIC_AEAD_H_
#define NOMEN_CORE_SYMMETRIC_AEAD_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/secret.h"
#include "nomen/bytes.h"

struct evp_cipher_ctx_st;

namespace nomen {

// One key, for one thread at a time. Input and output may start at the same address, and must not
// overlap otherwise.
class Aead {
 public:
  static constexpr size_t kTagSize = 16;
  using Nonce = std::array<uint8_t, 12>;

  explicit Aead(const SecretKey& key);

  // `sealed` is kTagSize longer than `plaintext`. A nonce must not repeat under one key.
  void Seal(const Nonce& nonce, ByteView associated, ByteView plaintext, MutableBytes sealed);

  // `plaintext` is kTagSize shorter than `sealed`, and is zeroed if that is not authentic.
  [[nodiscard]] bool Open(const Nonce& nonce, ByteView associated, ByteView sealed,
                          MutableBytes plaintext);

  // The same, into new memory. Here `sealed` may have any size.
  Bytes Seal(const Nonce& nonce, ByteView associated, ByteView plaintext);
  std::optional<SecretBytes> Open(const Nonce& nonce, ByteView associated, ByteView sealed);

 private:
  void Crypt(bool encrypt, const Nonce& nonce, ByteView associated, ByteView in, uint8_t* out);

  // Freeing it wipes the key schedule.
  std::unique_ptr<evp_cipher_ctx_st, void (*)(evp_cipher_ctx_st*)> context_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_SYMMETRIC_AEAD_H_
