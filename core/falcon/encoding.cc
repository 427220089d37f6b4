#include "core/falcon/encoding.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/symmetric/sha3.h"

namespace nomen::falcon {
namespace {

constexpr uint8_t kSignatureHeader = 0x30;  // Plus log n.
constexpr int32_t kLargestCoefficient = 2047;

// Falcon writes the most significant bit first.
class BitWriter {
 public:
  explicit BitWriter(Bytes& out) : out_(out) {}

  // At most 24 bits.
  void Put(uint32_t value, unsigned bits) {
    pending_ = pending_ << bits | value;
    for (count_ += bits; count_ >= 8; count_ -= 8) {
      out_.push_back(static_cast<uint8_t>(pending_ >> (count_ - 8)));
    }
  }

  void PadToByte() { Put(0, (8 - count_) % 8); }

 private:
  Bytes& out_;
  uint32_t pending_ = 0;
  unsigned count_ = 0;
};

// At least 57 bits from bit `position` on, at the top of a word, with zeros past the end.
uint64_t BitsAt(ByteView bytes, size_t position) {
  uint64_t word = 0;
  if (const size_t first = position / 8; first + 8 <= bytes.size()) [[likely]] {
    std::memcpy(&word, &bytes[first], 8);
  } else if (first < bytes.size()) {
    std::memcpy(&word, &bytes[first], bytes.size() - first);
  }
  return __builtin_bswap64(word) << position % 8;
}

}  // namespace

Bytes EncodePublicKey(const Params& params, const Poly& h) {
  Bytes bytes = {params.log_n};
  BitWriter writer(bytes);
  for (const int32_t value : h) writer.Put(static_cast<uint32_t>(value), kQBits);
  return bytes;
}

std::optional<Poly> DecodePublicKey(const Params& params, ByteView bytes) {
  if (bytes.size() != params.public_key_size() || bytes[0] != params.log_n) return std::nullopt;
  Poly h(params.n());
  for (size_t i = 0; i < h.size(); ++i) {
    h[i] = static_cast<int32_t>(BitsAt(bytes, 8 + kQBits * i) >> (64 - kQBits));
    if (h[i] >= kQ) return std::nullopt;
  }
  return h;
}

// A coefficient is its sign, its low seven bits, and the rest in unary: that many zeros and a one.
std::optional<Bytes> EncodeSignature(const Params& params, ByteView salt, const Poly& s2) {
  Bytes bytes(1 + kSaltSize, static_cast<uint8_t>(kSignatureHeader + params.log_n));
  bytes.reserve(params.signature_size);
  std::ranges::copy(salt, bytes.begin() + 1);
  BitWriter writer(bytes);
  for (const int32_t value : s2) {
    if (std::abs(value) > kLargestCoefficient) return std::nullopt;
    const auto size = static_cast<uint32_t>(std::abs(value));
    const unsigned unary = (size >> 7) + 1;
    writer.Put(((value < 0 ? 0x80 : 0) | (size & 0x7f)) << unary | 1, 8 + unary);
  }
  writer.PadToByte();
  if (bytes.size() > params.signature_size) return std::nullopt;
  bytes.resize(params.signature_size);
  return bytes;
}

std::optional<ByteView> DecodeSignature(const Params& params, ByteView signature, Poly& s2) {
  if (signature.size() <= 1 + kSaltSize || signature[0] != kSignatureHeader + params.log_n) {
    return std::nullopt;
  }
  size_t position = 8 * (1 + kSaltSize);
  for (int32_t& value : s2) {
    const uint64_t bits = BitsAt(signature, position);
    const int high = std::countl_zero(bits << 8);  // Too large if the input has run out.
    const int32_t size = high << 7 | static_cast<int32_t>(bits >> 56 & 0x7f);
    const auto negative = static_cast<int32_t>(bits >> 63);
    if (size > kLargestCoefficient || size < negative) return std::nullopt;  // Refuses -0 too.
    value = (size ^ -negative) + negative;
    position += 9 + static_cast<size_t>(high);
  }
  if (signature.size() != (position + 7) / 8 && signature.size() != params.signature_size) {
    return std::nullopt;
  }
  for (; position < 8 * signature.size(); position += 56) {
    if (BitsAt(signature, position) != 0) return std::nullopt;
  }
  return signature.subspan(1, kSaltSize);
}

Poly HashToPoint(const Params& params, ByteView salt, ByteView message) {
  // One pair of bytes in 16 is rejected, so this is short less than once in 10^4.
  const size_t expected = 2 * (params.n() + params.n() / 16 + 40);
  ShakeStream stream(ShakeStream::Kind::kShake256, {salt, message}, expected);
  Poly point(params.n());
  for (size_t filled = 0; filled < point.size();) {
    const ByteView pairs = stream.Next(2 * (point.size() - filled));
    for (size_t i = 0; i < pairs.size(); i += 2) {
      const auto value = static_cast<uint32_t>(pairs[i] << 8 | pairs[i + 1]);
      point[filled] = static_cast<int32_t>(value % kQ);
      filled += value < 5 * kQ ? 1 : 0;
    }
  }
  return point;
}

}  // namespace nomen::falcon
