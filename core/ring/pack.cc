#include "core/ring/pack.h"

#include "core/simd/kernels.h"

namespace nomen {
namespace {

bool IsPackable(size_t n, unsigned bits, size_t bytes) {
  return n >= 512 && n % 512 == 0 && bits >= 4 && bits <= 23 && 8 * bytes == n * bits;
}

}  // namespace

void Pack(const Poly& a, unsigned bits, MutableBytes out, const simd::Backend& backend) {
  NOMEN_CHECK(IsPackable(a.size(), bits, out.size()));
  backend.integers.pack(a.size(), bits, a.data(), out.data());
}

Poly Unpack(size_t n, unsigned bits, ByteView bytes, const simd::Backend& backend) {
  NOMEN_CHECK(IsPackable(n, bits, bytes.size()));
  Poly a(n);
  backend.integers.unpack(n, bits, bytes.data(), a.data());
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
