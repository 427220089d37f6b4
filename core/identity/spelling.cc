#include "core/identity/spelling.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/identity/characters.h"
#include "core/identity/domain.h"
#include "core/identity/unicode.h"
#include "nomen/identity.h"

namespace nomen::names {
namespace {

using Text = std::u32string_view;
constexpr size_t kNowhere = Text::npos;

template <typename Char>
bool StartsInAnyCase(std::basic_string_view<Char> text, Text prefix) {
  return std::ranges::equal(text.substr(0, prefix.size()), prefix, {},
                            [](Char c) { return AsciiLower(static_cast<char32_t>(c)); });
}

// What is dropped must not be able to hide a second recipient.
Status CheckDisplayName(Text name) {
  const auto refuse = [](const std::string& what) {
    return Error(Code::kInvalidInput, "the name before <address> cannot hold " + what,
                 R"(give one address at a time, as in "Example, Bob" <bob@example.com>)");
  };
  bool quoted = false;
  bool escaped = false;
  for (const char32_t c : name) {
    const bool is_control = c < 0x20 || (c >= 0x7f && c <= 0x9f);
    if (is_control && c != '\t') return refuse(Describe(c));
    if (!quoted && Text(U"@,;<>").find(c) != kNowhere) {
      return refuse(Describe(c) + " outside double quotes");
    }
    if (c == '"' && !escaped) quoted = !quoted;
    escaped = quoted && !escaped && c == '\\';
  }
  if (quoted) return refuse("an unclosed double quote");
  return {};
}

Result<Text> Unwrap(Text text) {
  const size_t open = text.rfind('<');
  if (text.ends_with('>') && open != kNowhere && text.find('@', open) != kNowhere) {
    NOMEN_TRY(CheckDisplayName(text.substr(0, open)));
    text = text.substr(open + 1, text.size() - open - 2);
  }
  constexpr Text kMailto = U"mailto:";
  if (StartsInAnyCase(text, kMailto)) text.remove_prefix(kMailto.size());
  return text;
}

std::optional<std::string> SpellMacAddress(Text text) {
  if (text.size() != kMacAddressSize || (text[2] != ':' && text[2] != '-')) return std::nullopt;
  std::string address;
  for (size_t i = 0; i < text.size(); ++i) {
    const char32_t c = AsciiLower(text[i]);
    const bool between_pairs = i % 3 == 2;
    if (between_pairs ? c != text[2] : !IsDigit(c) && (c < 'a' || c > 'f')) return std::nullopt;
    address += between_pairs ? ':' : static_cast<char>(c);
  }
  return address;
}

bool IsPhoneNumber(Text text) {
  return text.starts_with('+') && text.find_first_not_of(U"0123456789 .-()", 1) == kNowhere;
}

Result<std::string> SpellPhoneNumber(Text text) {
  std::string number = unicode::ToUtf8(text);
  std::erase(number, ' ');
  if (number.find("(0)") != kNowhere) {
    return Error(Code::kInvalidInput, "a phone number with (0) is ambiguous",
                 "write it as it is dialled from abroad, as in +44 20 7946 0958");
  }
  std::erase_if(number, [](char c) { return c != '+' && !IsDigit(static_cast<char32_t>(c)); });
  const size_t digits = number.size() - 1;
  if (digits < 7 || digits > 15) {
    return Error(Code::kInvalidInput, "a phone number has 7 to 15 digits",
                 "include the country code, as in +1 202 555 0143");
  }
  return number;
}

// The parts are those of RFC 3986: scheme ":" ["//" [user "@"] host [":" port]] rest.
Result<std::string> SpellUri(Text text) {
  NOMEN_TRY(CheckCharacters(text));
  if (const auto* other = std::ranges::find_if_not(text, IsAscii); other != text.end()) {
    return Error(Code::kInvalidInput, "a URI is ASCII only, and cannot hold " + Describe(*other),
                 "write a host in its xn-- form, and percent-encode the rest");
  }
  std::u32string uri(text);
  const auto lower = [&uri](size_t start, size_t end) {
    for (size_t i = start; i < end; ++i) uri[i] = AsciiLower(uri[i]);
  };
  const size_t colon = text.find(':');
  lower(0, colon);
  if (!IsLower(uri[0]) ||
      uri.find_first_not_of(U"abcdefghijklmnopqrstuvwxyz0123456789+-.") != colon) {
    return Error(Code::kInvalidInput, "a name with :// is a URI, and must start with a scheme",
                 "write it as in spiffe://example.org/billing");
  }
  if (text.substr(colon).starts_with(U"://")) {
    const size_t start = colon + 3;
    const size_t end = std::min(text.find_first_of(U"/?#", start), text.size());
    const size_t at = text.substr(0, end).rfind('@');
    lower(at == kNowhere ? start : at + 1, end);
  }
  return unicode::ToUtf8(uri);
}

// An address, or a name of no particular form.
Result<std::string> SpellText(Text text) {
  NOMEN_ASSIGN(const std::u32string folded, Fold(text));
  const size_t at = folded.find('@');

  // A capital sigma has two lower cases. A domain keeps them apart because IDNA2008 does.
  std::u32string local = folded.substr(0, at);
  std::ranges::replace(local, U'\u03c2', U'\u03c3');
  if (at == kNowhere) return unicode::ToUtf8(local);

  if (at == 0 || at + 1 == folded.size() || folded.rfind('@') != at) {
    return Error(Code::kInvalidInput, "an address has one @, with text on both sides",
                 "write it as in bob@example.com");
  }
  NOMEN_ASSIGN(const std::string domain, EncodeDomain(Text(folded).substr(at + 1)));
  return unicode::ToUtf8(local).append("@").append(domain);
}

Result<std::string> SpellOnce(std::string_view typed) {
  NOMEN_ASSIGN(const std::u32string trimmed, DecodeAndTrim(typed));
  NOMEN_ASSIGN(const Text text, Unwrap(trimmed));
  if (std::optional<std::string> address = SpellMacAddress(text)) return *std::move(address);
  if (IsPhoneNumber(text)) return SpellPhoneNumber(text);
  if (IsUri(unicode::ToUtf8(text))) return SpellUri(text);
  return SpellText(text);
}

}  // namespace

bool IsUri(std::string_view name) {
  return name.find("://") != kNowhere || StartsInAnyCase(name, U"urn:") ||
         StartsInAnyCase(name, U"did:");
}

Result<std::string> Spell(std::string_view typed) {
  NOMEN_ASSIGN(std::string name, SpellOnce(typed));
  if (name.empty()) {
    return Error(Code::kInvalidInput, "a name cannot be empty",
                 "give an address, such as bob@example.com, or a device's name");
  }
  if (name.size() > Identity::kMaxSize) {
    return Error(Code::kInvalidInput,
                 "a name has at most 255 bytes, and this one has " + std::to_string(name.size()),
                 "choose a shorter name");
  }
  if (name != typed) {
    const Result<std::string> again = SpellOnce(name);
    if (!again.ok() || *again != name) {
      return Error(Code::kInvalidInput, "this name would change each time that it is read",
                   "write it in its plainest form, as in bob@example.com");
    }
  }
  return name;
}

}  // namespace nomen::names
