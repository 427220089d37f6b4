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

Error NotText(const char* what) {
  return {Code::kInvalidInput, what, "save it as plain text, in UTF-8"};
}

Error BrokenUtf16() { return NotText("the input is binary data or broken UTF-16"); }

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

// Without a mark, UTF-16 shows by the zero high bytes of its Latin characters. Half must be such,
// or UTF-8 with a stray NUL would turn into Chinese.
TextDecoder::TextDecoder(ByteView start) {
  std::array<size_t, 2> zeros{};
  for (size_t i = 0; i < start.size(); ++i) zeros[i % 2] += start[i] == 0 ? 1U : 0U;
  if (AsText(start).starts_with("\xff\xfe")) {
    encoding_ = Encoding::kUtf16Little;
  } else if (AsText(start).starts_with("\xfe\xff")) {
    encoding_ = Encoding::kUtf16Big;
  } else if (4 * std::max(zeros[0], zeros[1]) >= start.size()) {
    encoding_ = zeros[0] > zeros[1] ? Encoding::kUtf16Big : Encoding::kUtf16Little;
  }
}

Status TextDecoder::AddUtf8(ByteView bytes, WipedVector<uint8_t>& out) {
  const size_t start = out.size();
  out.insert(out.end(), bytes.begin(), bytes.end());
  uint8_t* const first = out.data();
  uint8_t* next = first + start;
  bool after_return = after_return_;
  bool binary = false;
  for (const uint8_t byte : bytes) {
    binary = byte == 0;
    if (binary) break;
    if (byte != '\n' || !after_return) *next++ = byte == '\r' ? '\n' : byte;
    after_return = byte == '\r';
  }
  after_return_ = after_return;
  out.resize(static_cast<size_t>(next - first));
  if (binary) return NotText("the input is binary data, not text");
  return {};
}

Status TextDecoder::Add(ByteView saved, WipedVector<uint8_t>& out) {
  if (encoding_ == Encoding::kUtf8) return AddUtf8(saved, out);

  partial_.insert(partial_.end(), saved.begin(), saved.end());
  const size_t high = encoding_ == Encoding::kUtf16Big ? 0 : 1;
  WipedVector<uint16_t> units(partial_.size() / 2);
  for (size_t i = 0; i < units.size(); ++i) {
    units[i] = static_cast<uint16_t>(partial_[2 * i + high] << 8 | partial_[2 * i + 1 - high]);
  }
  constexpr int kInvalid = -1;  // The only other failure is an incomplete character.
  WipedVector<uint8_t> text;
  text.reserve(units.size());
  size_t used = 0;
  int taken = 0;
  while (used < units.size()) {
    if (units[used] < 0x80) {
      text.push_back(static_cast<uint8_t>(units[used++]));
      continue;
    }
    ucs4_t character = 0;
    taken = u16_mbtoucr(&character, &units[used], units.size() - used);
    if (taken < 0) break;
    std::array<uint8_t, 4> bytes{};
    const int size = u8_uctomb(bytes.data(), character, bytes.size());
    for (int j = 0; j < size; ++j) text.push_back(bytes[static_cast<size_t>(j)]);
    used += static_cast<size_t>(taken);
  }
  partial_.erase(partial_.begin(), partial_.begin() + static_cast<ptrdiff_t>(2 * used));
  NOMEN_TRY(AddUtf8(text, out));
  if (taken == kInvalid) return BrokenUtf16();
  return {};
}

Status TextDecoder::Finish() const {
  if (!partial_.empty()) return BrokenUtf16();
  return {};
}

Result<Text> Text::Decode(ByteView saved) {
  TextDecoder decoder(saved);
  WipedVector<uint8_t> bytes;
  NOMEN_TRY(decoder.Add(saved, bytes));
  NOMEN_TRY(decoder.Finish());
  size_t start = 0;
  while (AsText(bytes).substr(start).starts_with(kMark)) start += kMark.size();
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(start));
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
    const auto run = std::ranges::find_if_not(text, IsVisible);
    out.insert(out.end(), text.begin(), run);
    text.remove_prefix(static_cast<size_t>(run - text.begin()));
    if (text.empty()) return;
    const size_t space = SpaceAtStart(text);
    if (space == 0) out.push_back(static_cast<uint8_t>(text.front()));
    text.remove_prefix(std::max<size_t>(space, 1));
  }
}

}  // namespace nomen
