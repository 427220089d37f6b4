#include "core/base/ct.h"

#include <cstring>

#include "core/base/check.h"

namespace nomen::ct {

// Not CRYPTO_memcmp: it takes a byte at a time, which would double the cost of a decapsulation.
uint8_t EqualMask(ByteView a, ByteView b) {
  NOMEN_CHECK(a.size() == b.size());
  // No test of the sum is visible to the optimiser, so it has no reason to stop early.
  uint64_t sum = 0;
  size_t i = 0;
  for (; i + 8 <= a.size(); i += 8) {
    uint64_t x = 0;
    uint64_t y = 0;
    std::memcpy(&x, &a[i], 8);
    std::memcpy(&y, &b[i], 8);
    sum |= x ^ y;
  }
  for (; i < a.size(); ++i) sum |= static_cast<uint8_t>(a[i] ^ b[i]);
  const uint64_t difference = Opaque(sum);
  // The top bit of d | -d is set unless d is zero.
  return static_cast<uint8_t>(Opaque((difference | (0 - difference)) >> 63) - 1);
}

bool Equal(ByteView a, ByteView b) {
  return a.size() == b.size() && Declassified(EqualMask(a, b)) != 0;  // The verdict is the result.
}

}  // namespace nomen::ct
