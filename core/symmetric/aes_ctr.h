// The expander: AES-256 in counter mode turns a 32-byte seed into a stream.

#ifndef NOMEN_CORE_SYMMETRIC_AES_CTR_H_
#define NOMEN_CORE_SYMMETRIC_AES_CTR_H_

#include <cstdint>
#include <memory>
#include <span>

#include "nomen/bytes.h"

namespace nomen {

class AesCtr {
 public:
  // The counter is a 128-bit big-endian number that starts at stream * 2^120.
  explicit AesCtr(std::span<const uint8_t, 32> seed, uint8_t stream = 0);

  // Overwrites `out` with the next bytes.
  void Fill(MutableBytes out);

 private:
  std::unique_ptr<void, void (*)(void*)> context_;  // Freeing it wipes the key schedule.
};

}  // namespace nomen

#endif  // NOMEN_CORE_SYMMETRIC_AES_CTR_H_
