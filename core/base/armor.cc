#include "core/base/armor.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/armor_reader.h"
#include "core/base/base64.h"
#include "core/base/check.h"

namespace nomen {
namespace {

constexpr size_t kBytesPerLine = 48;
constexpr size_t kLineSize = 64;
constexpr size_t kBytesAtOnce = 1024 * kBytesPerLine;

void AppendLines(ByteView bytes, std::string& text) {
  while (!bytes.empty()) {
    const size_t size = std::min(bytes.size(), kBytesAtOnce);
    const std::string base64 = ToBase64(bytes.first(size));
    for (size_t at = 0; at < base64.size(); at += kLineSize) {
      text.append(base64, at, kLineSize).push_back('\n');
    }
    bytes = bytes.subspan(size);
  }
}

Result<Bytes> ReadBody(ArmorReader& reader) {
  Bytes body;
  for (size_t size = 0;;) {
    body.resize(size + kBytesAtOnce);
    NOMEN_ASSIGN(const size_t count, reader.Read(MutableBytes(body).subspan(size)));
    size += count;
    if (count > 0) continue;
    body.resize(size);
    return body;
  }
}

}  // namespace

std::string ArmorMarker(std::string_view word, std::string_view label) {
  return "-----" + std::string(word) + " " + std::string(label) + "-----";
}

std::string Armor(std::string_view label, ByteView document) {
  std::string text = ArmorMarker("BEGIN", label) + "\n";
  AppendLines(document, text);
  return text + ArmorMarker("END", label) + "\n";
}

Result<Bytes> Dearmor(std::string_view label, ByteView saved) {
  BytesSource source(saved);
  ArmorReader reader(label, source);
  std::optional<Bytes> found;
  while (true) {
    NOMEN_ASSIGN(const std::optional<size_t> line, reader.FindBegin());
    if (!line.has_value()) break;
    NOMEN_ASSIGN(Bytes document, ReadBody(reader));
    if (found && *found != document) {
      return Error(Code::kInvalidInput,
                   "a second, different document starts at line " + std::to_string(*line),
                   "save each in a file of its own");
    }
    found = std::move(document);
  }
  if (!found) return Error(Code::kInvalidInput, "there is no line " + ArmorMarker("BEGIN", label));
  return *std::move(found);
}

std::string ArmorWriter::Opening() {
  return std::exchange(begun_, true) ? "" : ArmorMarker("BEGIN", label_) + "\n";
}

Status ArmorWriter::Write(ByteView bytes) {
  std::string text = Opening();
  partial_.insert(partial_.end(), bytes.begin(), bytes.end());
  const size_t whole = partial_.size() - partial_.size() % kBytesPerLine;
  text.reserve(text.size() + whole / kBytesPerLine * (kLineSize + 1));
  AppendLines(ByteView(partial_).first(whole), text);
  partial_.erase(partial_.begin(), partial_.begin() + static_cast<ptrdiff_t>(whole));
  return text.empty() ? Status() : text_.Write(AsBytes(text));
}

Status ArmorWriter::Finish() {
  std::string text = Opening();
  AppendLines(std::exchange(partial_, {}), text);
  return text_.Write(AsBytes(text + ArmorMarker("END", label_) + "\n"));
}

}  // namespace nomen
