#include "core/mlkem/pke.h"

#include <algorithm>
#include <array>

#include "core/base/ct.h"
#include "core/mlkem/encoding.h"
#include "core/mlkem/field.h"
#include "core/mlkem/poly.h"
#include "core/symmetric/sha3.h"

namespace nomen::mlkem::pke {
namespace {

// The standard's d_u and d_v.
constexpr int kBitsOfU = 11;
constexpr int kBitsOfV = 5;

static_assert(kDecryptionKeySize == kRank * PackedSize(kExactBits));
static_assert(kPublicKeySize == kRank * PackedSize(kExactBits) + Seed::extent);
static_assert(kCiphertextSize == kRank * PackedSize(kBitsOfU) + PackedSize(kBitsOfV));

// The bytes of polynomial `i` of a packed vector.
template <typename Byte, size_t size>
std::span<Byte> Entry(std::span<Byte, size> bytes, size_t i, int bits) {
  return bytes.subspan(i * PackedSize(bits), PackedSize(bits));
}

NttVector DecodeVector(ByteView bytes) {
  NttVector vector;
  for (size_t i = 0; i < kRank; ++i) vector[i] = DecodeExact(Entry(bytes, i, kExactBits));
  return vector;
}

// SampleNTT: one entry of the matrix A. Its time depends on `rho`, which is public.
NttPoly SampleMatrix(Seed rho, size_t row, size_t column) {
  constexpr size_t kUsualNeed = 3 * 168;  // Three blocks of SHAKE128 suffice 99 times in 100.
  constexpr size_t kBatch = 24;           // Divides that, and holds 16 candidates.
  const std::array position = {static_cast<uint8_t>(column), static_cast<uint8_t>(row)};
  ShakeStream stream(ShakeStream::Kind::kShake128, {rho, position}, kUsualNeed);

  // A refused candidate is overwritten by the next, which spares a branch that is hard to predict.
  std::array<int16_t, kN + kBatch> accepted{};
  for (size_t count = 0; count < kN;) {
    const ByteView batch = stream.Next(kBatch);
    for (size_t i = 0; i < kBatch; i += 3) {
      const int both = batch[i] | batch[i + 1] << 8 | batch[i + 2] << 16;
      for (const int candidate : {both & 0xfff, both >> kExactBits}) {
        accepted[count] = Low(candidate);
        count += static_cast<size_t>(candidate < kQ);
      }
    }
  }
  Coefficients values;
  std::copy_n(accepted.begin(), kN, values.begin());
  return FromStandardOrder(values);
}

// SamplePolyCBD of PRF(seed, index), with eta = 2: two random bits minus two more.
Poly SampleNoise(Seed seed, size_t index) {
  Secret<kN / 2> random;
  Shake256({seed, std::array{static_cast<uint8_t>(index)}}, random.ExposeForWriting());
  const ByteView bytes = random.Expose();
  Poly noise;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const int sums = (bytes[i] & 0x55) + (bytes[i] >> 1 & 0x55);  // Of the four pairs of bits.
    noise[2 * i] = Low((sums & 3) - (sums >> 2 & 3));
    noise[2 * i + 1] = Low((sums >> 4 & 3) - (sums >> 6));
  }
  return noise;
}

NttVector SampleSecret(Seed seed) {
  NttVector secret;
  for (size_t i = 0; i < kRank; ++i) secret[i] = ToNtt(SampleNoise(seed, i));
  return secret;
}

}  // namespace

// t = A·s + e.
void Generate(Seed d, std::span<uint8_t, kPublicKeySize> encryption_key,
              std::span<uint8_t, kDecryptionKeySize> decryption_key) {
  const Secret<64> seeds = Sha3With512Bits({d, std::array{uint8_t{kRank}}});
  const Seed rho = seeds.Expose().first<32>();
  const Seed sigma = seeds.Expose().last<32>();
  ct::Declassify(rho);  // It is part of the public key.

  const NttVector s = SampleSecret(sigma);
  for (size_t i = 0; i < kRank; ++i) {
    NttVector row;
    for (size_t j = 0; j < kRank; ++j) row[j] = SampleMatrix(rho, i, j);
    const NttPoly t = Dot(row, s) + ToNtt(SampleNoise(sigma, kRank + i));
    EncodeExact(t, Entry(encryption_key, i, kExactBits));
    EncodeExact(s[i], Entry(decryption_key, i, kExactBits));
  }
  std::ranges::copy(rho, encryption_key.last<32>().begin());
  ct::Declassify(encryption_key);  // It is the public key.
}

bool IsWellFormed(EncryptionKey key) {
  for (size_t i = 0; i < kRank; ++i) {
    if (!IsReduced(Entry(key, i, kExactBits))) return false;
  }
  return true;
}

// u = Aᵀ·y + e1 and v = t·y + e2 + round(q/2)·message.
void Encrypt(EncryptionKey key, Seed message, Seed coins, std::span<uint8_t, kCiphertextSize> out) {
  const Seed rho = key.last<32>();
  const NttVector y = SampleSecret(coins);
  for (size_t i = 0; i < kRank; ++i) {
    NttVector column;
    for (size_t j = 0; j < kRank; ++j) column[j] = SampleMatrix(rho, j, i);
    const Poly u = FromNtt(Dot(column, y)) + SampleNoise(coins, kRank + i);
    EncodeCompressed<kBitsOfU>(u, Entry(out, i, kBitsOfU));
  }
  const Poly v = FromNtt(Dot(DecodeVector(key), y)) + SampleNoise(coins, 2 * kRank) +
                 DecodeCompressed<1>(message);
  EncodeCompressed<kBitsOfV>(v, out.last(PackedSize(kBitsOfV)));
}

// v - s·u is the scaled message plus a little noise.
Secret<32> Decrypt(DecryptionKey key, const Ciphertext& ciphertext) {
  const ByteView in = ciphertext;
  NttVector u;
  for (size_t i = 0; i < kRank; ++i) {
    u[i] = ToNtt(DecodeCompressed<kBitsOfU>(Entry(in, i, kBitsOfU)));
  }
  const Poly v = DecodeCompressed<kBitsOfV>(in.last(PackedSize(kBitsOfV)));
  Secret<32> message;
  EncodeCompressed<1>(v - FromNtt(Dot(DecodeVector(key), u)), message.ExposeForWriting());
  return message;
}

}  // namespace nomen::mlkem::pke
