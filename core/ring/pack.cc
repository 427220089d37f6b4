#include "core/ring/pack.h"

#include <bit>
#include <cstring>

namespace nomen {
namespace {

static_assert(std::endian::native == std::endian::little);

// 64 coefficients fill whole words. Unrolled, every shift and test in these loops is a constant.
constexpr unsigned kGroup = 64;

template <unsigned kBits>
void PackWidth(const Poly& a, uint8_t* __restrict out) {
  for (const int32_t* group = a.begin(); group != a.end(); group += kGroup) {
    uint64_t word = 0;
#pragma GCC unroll 64
    for (unsigned i = 0; i < kGroup; ++i) {
      const uint64_t value = static_cast<uint32_t>(group[i]);
      const unsigned used = i * kBits % 64;
      word |= value << used;
      if (used + kBits < 64) continue;
      std::memcpy(out, &word, 8);
      out += 8;
      word = value >> (64 - used);
    }
  }
}

template <unsigned kBits>
void UnpackWidth(const uint8_t* __restrict in, Poly& a) {
  for (int32_t* group = a.begin(); group != a.end(); group += kGroup, in += 8 * kBits) {
#pragma GCC unroll 64
    for (unsigned i = 0; i < kGroup; ++i) {
      const unsigned byte = std::min(i * kBits / 8, 8 * kBits - 4);  // Stays within the group.
      uint32_t word = 0;
      std::memcpy(&word, in + byte, 4);
      group[i] = static_cast<int32_t>(word >> (i * kBits - 8 * byte) & ((1U << kBits) - 1));
    }
  }
}

template <unsigned... kBits>
struct Widths {
  static bool Pack(const Poly& a, unsigned bits, uint8_t* out) {
    return ((bits == kBits && (PackWidth<kBits>(a, out), true)) || ...);
  }
  static bool Unpack(const uint8_t* in, unsigned bits, Poly& a) {
    return ((bits == kBits && (UnpackWidth<kBits>(in, a), true)) || ...);
  }
};

using UsedWidths = Widths<23, 4, 5, 16, 6, 8, 10, 14>;

}  // namespace

void Pack(const Poly& a, unsigned bits, MutableBytes out) {
  NOMEN_CHECK(a.size() % kGroup == 0 && 8 * out.size() == a.size() * bits);
  NOMEN_CHECK(UsedWidths::Pack(a, bits, out.data()));
}

Poly Unpack(size_t n, unsigned bits, ByteView bytes) {
  NOMEN_CHECK(n % kGroup == 0 && 8 * bytes.size() == n * bits);
  Poly a(n);
  NOMEN_CHECK(UsedWidths::Unpack(bytes.data(), bits, a));
  return a;
}

void PackSigned(const Poly& a, unsigned bits, MutableBytes out) {
  Poly low_bits = a;
  for (int32_t& value : low_bits) value &= (1 << bits) - 1;
  Pack(low_bits, bits, out);
}

Poly UnpackSigned(size_t n, unsigned bits, ByteView bytes) {
  Poly a = Unpack(n, bits, bytes);
  const int32_t sign = 1 << (bits - 1);
  for (int32_t& value : a) value = (value ^ sign) - sign;
  return a;
}

bool FitsSigned(const Poly& a, unsigned bits) {
  const uint32_t largest = (1U << (bits - 1)) - 1;
  uint32_t outside = 0;  // Its top bit is set once a value lies beyond either end.
  for (const int32_t value : a) {
    outside |= (largest - static_cast<uint32_t>(value)) | (largest + static_cast<uint32_t>(value));
  }
  return outside >> 31 == 0;
}

}  // namespace nomen
