// The seal that a person remembers. Whoever has the wrapped key can guess at it offline, at the
// price of one scrypt for each guess.

#ifndef NOMEN_SEAL_PASSPHRASE_H_
#define NOMEN_SEAL_PASSPHRASE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "seal/seal.h"
#include "seal/secret_input.h"

namespace nomen::seal {

class Passphrase final : public Seal {
 public:
  // The work is log2 of scrypt's N, and takes 2^work KiB. Stored values outside these bounds are
  // refused, so that a planted one cannot exhaust the machine.
  static constexpr uint8_t kMinWork = 10;
  static constexpr uint8_t kDefaultWork = 17;
  static constexpr uint8_t kMaxWork = 20;
  static constexpr size_t kShortest = 8;

  // From one line of text, however it was saved and in whichever Unicode normal form. `work` is
  // for Wrap. Fails with kInvalidInput.
  static Result<Passphrase> FromText(ByteView saved, uint8_t work = kDefaultWork);

  // `of` completes the prompt "Passphrase of ...". ReadNew refuses one of fewer than
  // kShortest characters, and at a terminal asks twice.
  static Result<Passphrase> Read(const SecretSource& source, std::string_view of);
  static Result<Passphrase> ReadNew(const SecretSource& source, std::string_view of);

  // In UTF-8 and NFKC. FromText takes it back.
  ByteView Expose() const { return text_.Expose(); }

  Kind kind() const override { return Kind::kPassphrase; }
  Result<Bytes> Wrap(const SecretKey& key, Random& random) const override;
  Result<SecretKey> Unwrap(ByteView wrapped) const override;

 private:
  Passphrase(SecretBytes text, uint8_t work) : text_(std::move(text)), work_(work) {}

  Result<SecretKey> Stretch(uint8_t work, ByteView salt) const;

  SecretBytes text_;
  uint8_t work_;
};

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_PASSPHRASE_H_
