// SHA-3 and SHAKE, which Falcon and ML-KEM prescribe.

#ifndef NOMEN_CORE_SYMMETRIC_SHA3_H_
#define NOMEN_CORE_SYMMETRIC_SHA3_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/symmetric/hash.h"
#include "nomen/bytes.h"

namespace nomen {

Digest Sha3With256Bits(Parts parts);
Secret<64> Sha3With512Bits(Parts parts);

// Fills `out`, where the amount is known beforehand.
void Shake256(Parts parts, MutableBytes out);

// SHAKE output of open-ended length.
//
// OpenSSL 3.0 squeezes once: a second call reports success and returns the wrong bytes. So this
// squeezes `expected` bytes, and starts again with twice as many if the reader wants more.
class ShakeStream {
 public:
  enum class Kind { kShake128, kShake256 };

  ShakeStream(Kind kind, Parts parts, size_t expected);

  // The next bytes, valid until the next call.
  ByteView Next(size_t size) {
    if (size > output_.size() - position_) Squeeze(2 * (position_ + size));
    position_ += size;
    return ByteView(output_).subspan(position_ - size, size);
  }

 private:
  void Squeeze(size_t size);

  Kind kind_;
  WipedVector<uint8_t> input_;
  WipedVector<uint8_t> output_;
  size_t position_ = 0;
};

}  // namespace nomen

#endif  // NOMEN_CORE_SYMMETRIC_SHA3_H_
