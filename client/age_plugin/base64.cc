#include "client/age_plugin/base64.h"

#include <array>
#include <utility>

#include "core/base/ct.h"
#include "core/base/regroup.h"

namespace nomen::age {
namespace {

// The alphabet, as runs of consecutive characters.
struct Run {
  uint32_t value;
  uint32_t character;
  uint32_t count;
};
constexpr auto kRuns =
    std::to_array<Run>({{0, 'A', 26}, {26, 'a', 26}, {52, '0', 10}, {62, '+', 1}, {63, '/', 1}});

// `to` plus the place of `x` among the `count` values that start at `from`, or 0 if it has none.
uint32_t Shifted(uint32_t x, uint32_t from, uint32_t count, uint32_t to) {
  return ~LessMask(x, from) & LessMask(x, from + count) & (x - from + to);
}

}  // namespace

SecretBytes ToBase64(ByteView data) {
  WipedVector<uint8_t> text = Regroup(data, 8, 6);
  for (uint8_t& value : text) {
    uint32_t character = 0;
    for (const Run& run : kRuns) character |= Shifted(value, run.value, run.count, run.character);
    value = static_cast<uint8_t>(character);
  }
  return SecretBytes(std::move(text));
}

std::optional<SecretBytes> FromBase64(ByteView text) {
  WipedVector<uint8_t> values(text.begin(), text.end());
  for (uint8_t& character : values) {
    uint32_t value = 0;
    for (const Run& run : kRuns) value |= Shifted(character, run.character, run.count, run.value);
    character = static_cast<uint8_t>(value);
  }
  WipedVector<uint8_t> bytes = Regroup(values, 6, 8);
  bytes.resize(text.size() * 6 / 8);
  // A foreign character, stray low bits and an impossible length all fail to come back.
  if (!ct::Equal(ToBase64(bytes).Expose(), text)) return std::nullopt;
  return SecretBytes(std::move(bytes));
}

}  // namespace nomen::age
