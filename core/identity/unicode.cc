#include "core/identity/unicode.h"

#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>
#include <unistring/version.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "nomen/bytes.h"

namespace nomen::unicode {
namespace {

static_assert(_LIBUNISTRING_VERSION >= 0x010000, "normalising Unicode 14.0 needs libunistring 1.0");

// Every `step`-th character from `first` to `last` has its lower case `offset` further on.
struct CaseRun {
  char32_t first;
  char32_t last;
  uint32_t step;
  int32_t offset;
};

#include "core/identity/unicode_tables.inc"

// An entry is the first code point of a run, followed by four bits that hold its value. The first
// run starts at U+0000.
template <typename Value>
Value Find(std::span<const uint32_t> runs, char32_t c) {
  const auto next = std::ranges::upper_bound(runs, uint32_t{c} << 4 | 0xf);
  return static_cast<Value>(*std::prev(next) & 0xf);
}

}  // namespace

Kind KindOf(char32_t c) { return Find<Kind>(kKindRuns, c); }
Joining JoiningOf(char32_t c) { return Find<Joining>(kJoiningRuns, c); }
InLabel InLabelOf(char32_t c) { return Find<InLabel>(kInLabelRuns, c); }

char32_t SimpleLowerCase(char32_t c) {
  const auto run = std::ranges::lower_bound(kCaseRuns, c, {}, &CaseRun::last);
  if (run == kCaseRuns.end() || c < run->first || (c - run->first) % run->step != 0) return c;
  return static_cast<char32_t>(static_cast<int32_t>(c) + run->offset);
}

bool IsVirama(char32_t c) { return uc_combining_class(c) == UC_CCC_VR; }

std::u32string Nfc(std::u32string_view text) {
  if (text.empty()) return {};
  // NFC at most triples the number of characters (UAX #15), so the library never outgrows this.
  std::u32string composed(3 * text.size(), 0);
  auto* buffer = reinterpret_cast<uint32_t*>(composed.data());
  size_t size = composed.size();
  NOMEN_CHECK(u32_normalize(UNINORM_NFC, reinterpret_cast<const uint32_t*>(text.data()),
                            text.size(), buffer, &size) == buffer);
  composed.resize(size);
  return composed;
}

Result<std::u32string> FromUtf8(std::string_view text) {
  std::u32string decoded;
  decoded.reserve(text.size());
  for (ByteView rest = AsBytes(text); !rest.empty();) {
    ucs4_t c = 0;
    const int size = u8_mbtoucr(&c, rest.data(), rest.size());
    if (size <= 0) {
      return Error(Code::kInvalidInput,
                   "a name must be UTF-8, and its byte 0x" + ToHex(rest.first(1)) + " is not",
                   "set the terminal, or save the file, to UTF-8");
    }
    decoded += static_cast<char32_t>(c);
    rest = rest.subspan(static_cast<size_t>(size));
  }
  return decoded;
}

std::string ToUtf8(std::u32string_view text) {
  std::string encoded;
  encoded.reserve(text.size());
  for (const char32_t c : text) {
    std::array<uint8_t, 4> bytes{};
    const int size = u8_uctomb(bytes.data(), c, bytes.size());
    NOMEN_CHECK(size > 0);
    encoded += AsText(ByteView(bytes).first(static_cast<size_t>(size)));
  }
  return encoded;
}

}  // namespace nomen::unicode
