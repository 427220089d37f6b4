#include "core/base/bech32.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "core/base/ct.h"
#include "core/base/regroup.h"

namespace nomen {
namespace {

constexpr std::string_view kAlphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
constexpr char kSeparator = '1';
constexpr size_t kChecksumSize = 6;

// The remainder of a valid string, which is all that tells the two codes apart.
enum class Residue : uint32_t { kBech32 = 1, kBech32m = 0x2bc830a3 };

uint32_t EqualMask(uint32_t a, uint32_t b) { return LessMask(a ^ b, 1); }

uint8_t LowerCase(uint8_t character) {
  const uint32_t upper = LessMask('A' - 1, character) & LessMask(character, 'Z' + 1);
  return static_cast<uint8_t>(character | (upper & 0x20));
}

uint8_t CharacterOf(uint32_t group) {
  uint32_t character = 0;
  for (uint32_t i = 0; i < kAlphabet.size(); ++i) {
    character |= EqualMask(i, group) & AsBytes(kAlphabet)[i];
  }
  return static_cast<uint8_t>(character);
}

// 32 plus the character's group, or 0 if it is not in the alphabet.
uint32_t LookUp(uint8_t character) {
  uint32_t found = 0;
  for (uint32_t i = 0; i < kAlphabet.size(); ++i) {
    found |= EqualMask(character, AsBytes(kAlphabet)[i]) & (32 + i);
  }
  return found;
}

// The remainder of a polynomial over GF(32), whose coefficients are added from the top, modulo the
// code's generator of degree 6. It is held as six groups.
class Checksum {
 public:
  Checksum(Residue residue, std::string_view prefix) : residue_(residue) {
    for (const uint8_t character : AsBytes(prefix)) Add(character >> 5U);
    Add(0);
    for (const uint8_t character : AsBytes(prefix)) Add(character & 31U);
  }

  void Add(uint32_t group) {
    // Entry i is 2^i x^6 modulo the generator.
    constexpr std::array<uint32_t, 5> kReductions = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                                     0x2a1462b3};
    const uint32_t top = remainder_ >> 25;
    remainder_ = (remainder_ & 0x1ffffff) << 5 ^ group;
    for (size_t i = 0; i < kReductions.size(); ++i) {
      remainder_ ^= (0 - ct::Opaque(top >> i & 1)) & kReductions[i];
    }
  }

  // Zero for a valid string.
  uint32_t excess() const { return remainder_ ^ static_cast<uint32_t>(residue_); }

 private:
  Residue residue_;
  uint32_t remainder_ = 1;
};

SecretBytes Encode(Residue residue, std::string_view prefix, ByteView data) {
  WipedVector<uint8_t> groups = Regroup(data, 8, 5);
  Checksum checksum(residue, prefix);
  for (const uint8_t group : groups) checksum.Add(group);
  for (size_t i = 0; i < kChecksumSize; ++i) checksum.Add(0);
  for (size_t i = kChecksumSize; i-- > 0;) {
    groups.push_back(static_cast<uint8_t>(checksum.excess() >> (5 * i) & 31));
  }

  WipedVector<uint8_t> text(prefix.begin(), prefix.end());
  text.push_back(kSeparator);
  for (const uint8_t group : groups) text.push_back(CharacterOf(group));
  return SecretBytes(std::move(text));
}

std::optional<SecretBytes> DecodeGroups(Residue residue, std::string_view prefix, ByteView text) {
  if (text.size() < prefix.size() + 1 + kChecksumSize || !HasBech32Prefix(prefix, text)) {
    return std::nullopt;
  }
  Checksum checksum(residue, prefix);
  WipedVector<uint8_t> groups;
  uint32_t faults = 0;
  for (const uint8_t character : text.subspan(prefix.size() + 1)) {
    const uint32_t found = LookUp(LowerCase(character));
    faults |= ~found & 32;
    checksum.Add(found & 31);
    groups.push_back(static_cast<uint8_t>(found & 31));
  }
  // The verdict is the result.
  if (ct::Declassified(EqualMask(faults | checksum.excess(), 0)) == 0) return std::nullopt;
  groups.resize(groups.size() - kChecksumSize);
  return SecretBytes(std::move(groups));
}

std::optional<SecretBytes> Decode(Residue residue, std::string_view prefix, ByteView text) {
  const std::optional<SecretBytes> groups = DecodeGroups(residue, prefix, text);
  if (!groups) return std::nullopt;
  WipedVector<uint8_t> data = Regroup(groups->Expose(), 5, 8);
  // Bits past the last whole byte are filling: less than a group, and all zero.
  if (const size_t filling = 5 * groups->size() % 8; filling > 0) {
    // The verdict is the result.
    if (filling >= 5 || ct::Declassified(EqualMask(data.back(), 0)) == 0) return std::nullopt;
    data.pop_back();
  }
  return SecretBytes(std::move(data));
}

}  // namespace

bool HasBech32Prefix(std::string_view prefix, ByteView text) {
  const std::string wanted = std::string(prefix) + kSeparator;
  WipedVector<uint8_t> start(std::min(wanted.size(), text.size()));
  std::ranges::transform(text.first(start.size()), start.begin(), LowerCase);
  return ct::Equal(start, AsBytes(wanted));
}

SecretBytes ToBech32m(std::string_view prefix, ByteView data) {
  return Encode(Residue::kBech32m, prefix, data);
}

std::optional<SecretBytes> FromBech32m(std::string_view prefix, ByteView text) {
  return Decode(Residue::kBech32m, prefix, text);
}

std::optional<SecretBytes> GroupsFromBech32m(std::string_view prefix, ByteView text) {
  return DecodeGroups(Residue::kBech32m, prefix, text);
}

SecretBytes ToBech32(std::string_view prefix, ByteView data) {
  return Encode(Residue::kBech32, prefix, data);
}

std::optional<SecretBytes> FromBech32(std::string_view prefix, ByteView text) {
  return Decode(Residue::kBech32, prefix, text);
}

}  // namespace nomen
