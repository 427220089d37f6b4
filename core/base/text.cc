#include "core/base/text.h"

#include <unistr.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/check.h"

namespace nomen {
namespace {

constexpr std::string_view kMark = "\xef\xbb\xbf";
constexpr std::array<std::string_view, 3> kWideSpaces = {"\xc2\xa0", "\xe2\x80\x8b", kMark};

enum class Encoding { kUtf8, kUtf16Little, kUtf16Big };

Error NotText(const char* what) {
  return {Code::kInvalidInput, what, "save it as plain text, in UTF-8"};
}

// Without a mark, UTF-16 shows by the zero high bytes of its Latin characters. Half must be such,
// or UTF-8 with a stray NUL would turn into Chinese.
Encoding EncodingOf(ByteView saved) {
  if (AsText(saved).starts_with("\xff\xfe")) return Encoding::kUtf16Little;
  if (AsText(saved).starts_with("\xfe\xff")) return Encoding::kUtf16Big;
  std::array<size_t, 2> zeros{};
  for (size_t i = 0; i < saved.size(); ++i) zeros[i % 2] += saved[i] == 0 ? 1U : 0U;
  if (4 * std::max(zeros[0], zeros[1]) < saved.size()) return Encoding::kUtf8;
  return zeros[0] > zeros[1] ? Encoding::kUtf16Big : Encoding::kUtf16Little;
}

Result<WipedVector<uint8_t>> ToUtf8(ByteView saved) {
  const Encoding encoding = EncodingOf(saved);
  if (encoding == Encoding::kUtf8) return WipedVector<uint8_t>(saved.begin(), saved.end());

  const Error broken = NotText("the input is binary data or broken UTF-16");
  if (saved.size() % 2 != 0) return broken;
  const size_t high = encoding == Encoding::kUtf16Big ? 0 : 1;
  WipedVector<uint16_t> units(saved.size() / 2);
  for (size_t i = 0; i < units.size(); ++i) {
    units[i] = static_cast<uint16_t>(saved[2 * i + high] << 8 | saved[2 * i + 1 - high]);
  }
  WipedVector<uint8_t> text;
  text.reserve(units.size());
  for (size_t i = 0; i < units.size();) {
    if (units[i] < 0x80) {
      text.push_back(static_cast<uint8_t>(units[i++]));
      continue;
    }
    ucs4_t character = 0;
    const int taken = u16_mbtoucr(&character, &units[i], units.size() - i);
    if (taken < 0) return broken;
    std::array<uint8_t, 4> bytes{};
    const int size = u8_uctomb(bytes.data(), character, bytes.size());
    for (int j = 0; j < size; ++j) text.push_back(bytes[static_cast<size_t>(j)]);
    i += static_cast<size_t>(taken);
  }
  return text;
}

// Whether a byte is visible ASCII, which is all that the code learns of a secret's characters.
bool IsVisible(char byte) { return static_cast<uint8_t>(byte - '!') <= '~' - '!'; }

bool IsAsciiSpace(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

// The size of the white-space character that starts `text`, or 0.
size_t SpaceAtStart(std::string_view text) {
  if (text.empty() || IsVisible(text.front())) return 0;
  for (const std::string_view space : kWideSpaces) {
    if (text.starts_with(space)) return space.size();
  }
  return IsAsciiSpace(text.front()) ? 1 : 0;
}

size_t SpaceAtEnd(std::string_view text) {
  if (text.empty() || IsVisible(text.back())) return 0;
  for (const std::string_view space : kWideSpaces) {
    if (text.ends_with(space)) return space.size();
  }
  return IsAsciiSpace(text.back()) ? 1 : 0;
}

}  // namespace

Result<Text> Text::Decode(ByteView saved) {
  NOMEN_ASSIGN(WipedVector<uint8_t> bytes, ToUtf8(saved));
  size_t start = 0;
  while (AsText(bytes).substr(start).starts_with(kMark)) start += kMark.size();

  size_t size = 0;
  bool after_return = false;
  for (size_t i = start; i < bytes.size(); ++i) {
    const uint8_t byte = bytes[i];
    if (byte == 0) return NotText("the input is binary data, not text");
    if (byte != '\n' || !after_return) bytes[size++] = byte == '\r' ? '\n' : byte;
    after_return = byte == '\r';
  }
  bytes.resize(size);
  return Text(std::move(bytes));
}

std::optional<Line> LineReader::Next() {
  while (!rest_.empty()) {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++number_;
    while (const size_t size = SpaceAtEnd(line)) line.remove_suffix(size);
    if (!line.empty()) return Line{number_, line};
  }
  return std::nullopt;
}

std::string_view TrimSpace(std::string_view text) {
  while (const size_t size = SpaceAtStart(text)) text.remove_prefix(size);
  while (const size_t size = SpaceAtEnd(text)) text.remove_suffix(size);
  return text;
}

std::string_view Unquoted(std::string_view line) {
  while (const size_t size = line.starts_with('>') ? 1 : SpaceAtStart(line)) {
    line.remove_prefix(size);
  }
  return line;
}

void AppendWithoutSpace(std::string_view text, WipedVector<uint8_t>& out) {
  while (!text.empty()) {
    const size_t space = SpaceAtStart(text);
    if (space == 0) out.push_back(static_cast<uint8_t>(text.front()));
    text.remove_prefix(std::max<size_t>(space, 1));
  }
}

}  // namespace nomen
