// The format is in native words: a header (0, 3, 0, microseconds between samples, 0), then samples
// (count, depth, that many addresses), then a trailer (0, 1, 0). The text of /proc/self/maps
// follows.

#include "server/profile/code_only.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

#include "core/base/secret.h"

namespace nomen::profile {
namespace {

using Word = uintptr_t;
using Words = std::span<const Word>;

constexpr size_t kHeaderWords = 5;
constexpr std::array<Word, 3> kTrailer = {0, 1, 0};

class CodeMap {
 public:
  explicit CodeMap(std::string_view maps) {
    std::istringstream lines{std::string(maps)};
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line);
      Range range{};
      std::string permissions;
      (fields >> std::hex >> range.start).ignore() >> range.end >> permissions;
      if (!fields || !permissions.starts_with("r-x")) continue;
      ranges_.push_back(range);
      text_.append(line).append("\n");
    }
  }

  bool Holds(Word address) const {
    return std::ranges::any_of(
        ranges_, [&](const Range& range) { return range.start <= address && address < range.end; });
  }

  const std::string& text() const { return text_; }

 private:
  struct Range {
    Word start;
    Word end;
  };

  std::vector<Range> ranges_;
  std::string text_;
};

struct Sample {
  Word count;
  Words stack;
};

void Append(Words words, Bytes& out) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(words.data());
  out.insert(out.end(), bytes, bytes + words.size_bytes());
}

}  // namespace

Result<Bytes> KeepCodeOnly(ByteView profile) {
  const Error malformed(Code::kFailed, "gperftools wrote a profile in an unknown format");
  WipedVector<Word> aligned(profile.size() / sizeof(Word));
  if (aligned.size() < kHeaderWords) return malformed;
  std::memcpy(aligned.data(), profile.data(), aligned.size() * sizeof(Word));
  const Words words = aligned;
  if (!std::ranges::equal(words.first(3), std::array<Word, 3>{0, 3, 0})) return malformed;

  std::vector<Sample> samples;
  Words rest = words.subspan(kHeaderWords);
  while (true) {
    if (rest.size() < 2 || rest[1] > rest.size() - 2) return malformed;
    const Words record = rest.first(2 + rest[1]);
    rest = rest.subspan(record.size());
    if (std::ranges::equal(record, kTrailer)) break;
    samples.push_back({record[0], record.subspan(2)});
  }
  const CodeMap code(AsText(profile.subspan(words.size_bytes() - rest.size_bytes())));

  Bytes out;
  Append(words.first(kHeaderWords), out);
  for (const auto& [count, stack] : samples) {
    const Words kept(stack.begin(), std::ranges::find_if_not(
                                        stack, [&](Word address) { return code.Holds(address); }));
    if (kept.empty()) continue;
    Append(std::array<Word, 2>{count, kept.size()}, out);
    Append(kept, out);
  }
  Append(kTrailer, out);
  out.insert(out.end(), code.text().begin(), code.text().end());
  return out;
}

}  // namespace nomen::profile
