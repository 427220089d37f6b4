#include <algorithm>

#include "core/base/ct.h"
#include "core/simd/portable/portable.h"

namespace nomen::simd::portable {
namespace {

// Five layers lead up to this one and at most six follow it, so no sum passes 1.25 * 64 Q.
constexpr size_t kScalingDistance = 16;

NttLayout Layout() {
  return {.lanes = 1, .scaling_distance = kScalingDistance, .first_operand = {}};
}

// Cooley-Tukey butterflies. Each of at most 11 layers adds less than 1.25 q.
void Ntt(const NttTables& tables, const int32_t* in, int32_t* out) {
  const size_t n = tables.n;
  const int32_t q = tables.modulus.q;
  std::copy_n(in, n, out);
  for (size_t distance = n / 2, blocks = 1; distance > 0; distance /= 2, blocks *= 2) {
    for (size_t block = 0; block < blocks; ++block) {
      const Factor twiddle = tables.forward.by_block[blocks + block];
      int32_t* a = out + 2 * distance * block;
      for (size_t i = 0; i < distance; ++i) {
        const int32_t turned = MulShoup(a[distance + i], twiddle, q);
        a[distance + i] = a[i] - turned;
        a[i] += turned;
      }
    }
  }
}

// Gentleman-Sande butterflies.
void Convolve(const NttTables& tables, const int32_t* x, const int32_t* y, int32_t* out) {
  const size_t n = tables.n;
  const Modulus modulus = tables.modulus;
  const Factor scale = tables.scale;
  for (size_t i = 0; i < n; ++i) out[i] = MulMontgomery(x[i], y[i], modulus);
  for (size_t distance = 1, blocks = n / 2; blocks > 0; distance *= 2, blocks /= 2) {
    for (size_t block = 0; block < blocks; ++block) {
      const Factor twiddle = tables.inverse.by_block[blocks + block];
      int32_t* a = out + 2 * distance * block;
      for (size_t i = 0; i < distance; ++i) {
        const int32_t difference = a[i] - a[distance + i];
        a[i] += a[distance + i];
        a[distance + i] = MulShoup(difference, twiddle, modulus.q);
      }
      if (distance != kScalingDistance) continue;
      for (size_t i = 0; i < distance; ++i) a[i] = MulShoup(a[i], scale, modulus.q);
    }
  }
}

void ReduceAll(const Modulus& given, size_t n, int32_t* a, int32_t sign, const int32_t* addend,
               int32_t lowest) {
  const Modulus modulus = given;
  for (size_t i = 0; i < n; ++i) {
    const int32_t sum = sign * a[i] + (addend != nullptr ? addend[i] : 0);
    a[i] = Reduce(sum - lowest, modulus) + lowest;
  }
}

int64_t Dot(size_t count, const int32_t* a, const int32_t* b) {
  int64_t sum = 0;
  for (size_t i = 0; i < count; ++i) sum += int64_t{a[i]} * b[i];
  return sum;
}

size_t MaskWords(size_t n, int32_t q, int32_t* words, uint16_t* too_large) {
  size_t count = 0;
  for (size_t i = 0; i < n; ++i) {
    words[i] &= (1 << 23) - 1;
    if (words[i] >= q) too_large[count++] = static_cast<uint16_t>(i);
  }
  return count;
}

void Binomial(size_t n, unsigned eta, const uint8_t* bytes, int32_t* out) {
  const int32_t kept = ((1 << eta) - 1) * 0x11;
  for (size_t i = 0; i < n; ++i) {
    const int32_t bits = bytes[i] & kept;
    const int32_t pairs = (bits & 0x55) + (bits >> 1 & 0x55);
    const int32_t nibbles = (pairs & 0x33) + (pairs >> 2 & 0x33);
    out[i] = (nibbles & 15) - (nibbles >> 4);
  }
}

void AddMessage(size_t n, const uint8_t* message, int32_t amount, int32_t* a) {
  for (size_t i = 0; i < n; ++i) a[i] += ct::Opaque(message[i / 8 % 32] >> (i % 8) & 1) * amount;
}

void ReadMessage(size_t n, const int32_t* a, int32_t threshold, uint8_t* message) {
  std::fill_n(message, 32, 0);
  for (size_t bit = 0; bit < 256; ++bit) {
    int32_t sum = 0;
    for (size_t i = bit; i < n; i += 256) sum += (a[i] ^ a[i] >> 31) - (a[i] >> 31);
    message[bit / 8] |=
        static_cast<uint8_t>(static_cast<uint32_t>(threshold - sum) >> 31 << bit % 8);
  }
}

// q is so near 2^23 that a shift gives the quotient, or one less.
void Compress(size_t n, int32_t q, unsigned bits, int32_t* a) {
  for (size_t i = 0; i < n; ++i) {
    const int32_t dividend = (a[i] << bits) + (q >> 1);
    const int32_t estimate = dividend >> 23;
    const int32_t short_by_one = (q - 1 - (dividend - estimate * q)) >> 31;
    a[i] = (estimate - short_by_one) & ((1 << bits) - 1);
  }
}

void Decompress(size_t n, int32_t q, unsigned bits, int32_t* a) {
  for (size_t i = 0; i < n; ++i) a[i] = (a[i] * q + (1 << (bits - 1))) >> bits;
}

}  // namespace

constinit const IntegerKernels kIntegerKernels = {
    .ntt_layout = Layout,
    .ntt = Ntt,
    .convolve = Convolve,
    .reduce = ReduceAll,
    .dot = Dot,
    .mask_words = MaskWords,
    .binomial = Binomial,
    .add_message = AddMessage,
    .read_message = ReadMessage,
    .compress = Compress,
    .decompress = Decompress,
};

}  // namespace nomen::simd::portable
