#include "core/base/armor.h"

#include <openssl/evp.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <utility>

#include "core/base/check.h"
#include "core/base/text.h"

namespace nomen {
namespace {

constexpr size_t kBytesPerLine = 48;  // 64 characters.

std::string ToBase64(ByteView bytes) {
  NOMEN_CHECK(bytes.size() <= INT_MAX / 2);
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');  // OpenSSL adds a terminator.
  EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()), bytes.data(),
                  static_cast<int>(bytes.size()));
  text.pop_back();
  return text;
}

// OpenSSL lets misplaced padding and stray low bits pass. Encoding the result again catches both.
std::optional<Bytes> FromBase64(std::string_view text) {
  if (text.empty()) return Bytes();
  if (text.size() % 4 != 0 || text.size() > INT_MAX / 2) return std::nullopt;
  Bytes bytes(text.size() / 4 * 3);
  if (EVP_DecodeBlock(bytes.data(), AsBytes(text).data(), static_cast<int>(text.size())) < 0) {
    return std::nullopt;
  }
  if (text.ends_with('=')) bytes.pop_back();
  if (text.ends_with("==")) bytes.pop_back();
  if (ToBase64(bytes) != text) return std::nullopt;
  return bytes;
}

std::string Marker(std::string_view word, std::string_view label) {
  return "-----" + std::string(word) + " " + std::string(label) + "-----";
}

bool IsMarker(std::string_view line, std::string_view marker) {
  if (!line.starts_with('-')) return false;
  WipedVector<uint8_t> found;
  WipedVector<uint8_t> wanted;
  AppendWithoutSpace(line, found);
  AppendWithoutSpace(marker, wanted);
  return found == wanted;
}

// Reads from after a BEGIN line to its END line.
Result<Bytes> ReadBody(LineReader& lines, std::string_view label) {
  const std::string end = Marker("END", label);
  const char* const hint = "copy it again, with both of its marker lines";
  WipedVector<uint8_t> base64;
  while (const std::optional<Line> line = lines.Next()) {
    const std::string_view text = Unquoted(line->text);
    if (IsMarker(text, end)) {
      if (std::optional<Bytes> document = FromBase64(AsText(base64))) return *std::move(document);
      return Error(Code::kDamaged, "the text between the marker lines is damaged", hint);
    }
    AppendWithoutSpace(text, base64);
  }
  return Error(Code::kDamaged, "the text ends before the line " + end, hint);
}

}  // namespace

std::string Armor(std::string_view label, ByteView document) {
  std::string text = Marker("BEGIN", label) + "\n";
  while (!document.empty()) {
    const size_t size = std::min(document.size(), kBytesPerLine);
    text += ToBase64(document.first(size)) + "\n";
    document = document.subspan(size);
  }
  return text + Marker("END", label) + "\n";
}

Result<Bytes> Dearmor(std::string_view label, ByteView saved) {
  NOMEN_ASSIGN(const Text text, Text::Decode(saved));
  const std::string begin = Marker("BEGIN", label);
  std::optional<Bytes> found;
  LineReader lines(text);
  while (const std::optional<Line> line = lines.Next()) {
    if (!IsMarker(Unquoted(line->text), begin)) continue;
    NOMEN_ASSIGN(Bytes document, ReadBody(lines, label));
    if (found && *found != document) {
      return Error(Code::kInvalidInput,
                   "a second, different document starts at line " + std::to_string(line->number),
                   "save each in a file of its own");
    }
    found = std::move(document);
  }
  if (!found) return Error(Code::kInvalidInput, "there is no line " + begin);
  return *std::move(found);
}

}  // namespace nomen
