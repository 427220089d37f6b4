// The binary encoding that all formats share: big-endian integers, and byte strings that are
// either fixed in size or preceded by their length. docs/formats/README.md has the notation.

#ifndef NOMEN_CORE_BASE_CODEC_H_
#define NOMEN_CORE_BASE_CODEC_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/base/secret.h"
#include "nomen/bytes.h"

namespace nomen {

// Appends fields. A string too long for its length field is a programming error.
class Encoder {
 public:
  Encoder& U8(uint8_t value) { return Integer(value, 1); }
  Encoder& U16(uint16_t value) { return Integer(value, 2); }
  Encoder& U32(uint32_t value) { return Integer(value, 4); }
  Encoder& U64(uint64_t value) { return Integer(value, 8); }

  Encoder& Fixed(ByteView bytes);
  Encoder& Literal(std::string_view text) { return Fixed(AsBytes(text)); }
  Encoder& Bytes8(ByteView bytes) { return Integer(bytes.size(), 1).Fixed(bytes); }
  Encoder& Bytes16(ByteView bytes) { return Integer(bytes.size(), 2).Fixed(bytes); }
  Encoder& Bytes32(ByteView bytes) { return Integer(bytes.size(), 4).Fixed(bytes); }
  Encoder& Text8(std::string_view text) { return Bytes8(AsBytes(text)); }
  Encoder& Text16(std::string_view text) { return Bytes16(AsBytes(text)); }

  // Valid until the next field is added.
  ByteView view() const { return bytes_; }
  Bytes ToBytes() const { return {bytes_.begin(), bytes_.end()}; }
  SecretBytes TakeSecret() { return SecretBytes(std::move(bytes_)); }

 private:
  Encoder& Integer(uint64_t value, size_t size);

  WipedVector<uint8_t> bytes_;
};

// Reads fields from bytes that outlive it. After one read past the end, ok() stays false and every
// read gives zero or nothing, so a parser may read several fields before it checks. A loop over a
// count from the input must test ok() each time round.
class Decoder {
 public:
  explicit Decoder(ByteView input) : rest_(input) {}

  uint8_t U8() { return static_cast<uint8_t>(Integer(1)); }
  uint16_t U16() { return static_cast<uint16_t>(Integer(2)); }
  uint32_t U32() { return static_cast<uint32_t>(Integer(4)); }
  uint64_t U64() { return Integer(8); }

  ByteView Fixed(size_t size);
  ByteView Bytes8() { return Fixed(U8()); }
  ByteView Bytes16() { return Fixed(U16()); }
  ByteView Bytes32() { return Fixed(U32()); }
  std::string_view Text8() { return AsText(Bytes8()); }
  std::string_view Text16() { return AsText(Bytes16()); }

  // Fails the decoder unless exactly this text comes next. Returns ok().
  bool Literal(std::string_view text);

  template <size_t N>
  std::array<uint8_t, N> Array() {
    std::array<uint8_t, N> array{};
    std::ranges::copy(Fixed(N), array.begin());
    return array;
  }

  template <size_t N>
  Secret<N> SecretArray() {
    Secret<N> secret;
    std::ranges::copy(Fixed(N), secret.ExposeForWriting().begin());
    return secret;
  }

  ByteView rest() const { return rest_; }
  bool ok() const { return ok_; }
  // Every read succeeded and nothing is left over.
  bool done() const { return ok_ && rest_.empty(); }

 private:
  uint64_t Integer(size_t size);
  void Fail();

  ByteView rest_;
  bool ok_ = true;
};

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_CODEC_H_
