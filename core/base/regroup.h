// What the constant-time text codecs share.

#ifndef NOMEN_CORE_BASE_REGROUP_H_
#define NOMEN_CORE_BASE_REGROUP_H_

#include <cstdint>

#include "core/base/ct.h"
#include "core/base/secret.h"

namespace nomen {

// Cuts a string of `from`-bit values into `to`-bit ones, and fills the last with zero bits.
inline WipedVector<uint8_t> Regroup(ByteView values, unsigned from, unsigned to) {
  const uint32_t mask = (1U << to) - 1;
  WipedVector<uint8_t> out;
  uint32_t pending = 0;
  unsigned bits = 0;
  for (const uint8_t value : values) {
    pending = pending << from | value;
    for (bits += from; bits >= to; bits -= to) {
      out.push_back(static_cast<uint8_t>(pending >> (bits - to) & mask));
    }
  }
  if (bits > 0) out.push_back(static_cast<uint8_t>(pending << (to - bits) & mask));
  return out;
}

// All ones if a < b, else 0. Takes values under 2^31.
inline uint32_t LessMask(uint32_t a, uint32_t b) { return 0 - ct::Opaque((a - b) >> 31); }

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_REGROUP_H_
