// Falcon signatures (Fouque and others, "Falcon: Fast-Fourier Lattice-based Compact Signatures
// over NTRU", round 3). Keys are immutable, cheap to copy and safe to share between threads.
// core/keygen/keygen.h makes new ones.

#ifndef NOMEN_CORE_FALCON_FALCON_H_
#define NOMEN_CORE_FALCON_FALCON_H_

#include <memory>

#include "core/base/secret.h"
#include "core/falcon/params.h"
#include "core/simd/backend.h"
#include "core/symmetric/random.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::falcon {

class PublicKey {
 public:
  // Takes Falcon's standard encoding. Fails with kInvalidInput.
  static Result<PublicKey> Parse(const Params& params, ByteView bytes,
                                 const simd::Backend& backend = simd::Active());

  const Params& params() const;
  ByteView bytes() const;

  // Takes a signature either padded to params().signature_size or not padded at all. A format
  // gets one encoding per signature by giving it a field of that fixed size.
  [[nodiscard]] bool Verify(ByteView message, ByteView signature) const;

 private:
  friend class PrivateKey;
  struct State;
  explicit PublicKey(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

class PrivateKey {
 public:
  // Takes what Serialize gave, checks it and expands it for signing. Fails with kInvalidInput.
  static Result<PrivateKey> Parse(const Params& params, ByteView secret,
                                  const simd::Backend& backend = simd::Active());

  SecretBytes Serialize() const;
  const PublicKey& public_key() const { return public_key_; }

  // Gives params().signature_size bytes. Every call draws a fresh salt.
  Result<Bytes> Sign(ByteView message, Random& random) const;

 private:
  struct State;
  PrivateKey(PublicKey public_key, std::shared_ptr<const State> state)
      : public_key_(std::move(public_key)), state_(std::move(state)) {}

  PublicKey public_key_;
  std::shared_ptr<const State> state_;
};

}  // namespace nomen::falcon

#endif  // NOMEN_CORE_FALCON_FALCON_H_
