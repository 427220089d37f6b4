// The short cut for names made of ASCII letters, digits and `._-+@`. With no colon, bracket or
// space, they have nothing to trim or unwrap and cannot be URIs, and NFC leaves ASCII as it is.

#include <array>
#include <cstdint>

#include "core/identity/characters.h"
#include "core/identity/domain.h"
#include "core/identity/spelling.h"
#include "nomen/identity.h"

namespace nomen::names {
namespace {

// The lower case of each plain byte, and 0 for the others.
constexpr std::array<char, 256> kLowerCase = [] {
  std::array<char, 256> table{};
  for (char32_t c = 0; IsAscii(c); ++c) {
    const char32_t lower = AsciiLower(c);
    if (IsLower(lower) || IsDigit(c) || c == '.' || c == '_' || c == '-' || c == '+' || c == '@') {
      table[c] = static_cast<char>(lower);
    }
  }
  return table;
}();

bool IsCanonicalDomain(std::string_view domain) {
  size_t label_size = 0;
  for (const char c : domain) {
    if (c == '+' || c == '@' || (c == '.' && label_size == 0)) return false;
    label_size = c == '.' ? 0 : label_size + 1;
    if (label_size > kMaxLabelSize) return false;
  }
  return label_size > 0;
}

}  // namespace

std::optional<std::string> SpellPlain(std::string_view typed) {
  if (typed.empty() || typed.size() > Identity::kMaxSize) return std::nullopt;
  const bool may_be_phone_number = typed.front() == '+';
  const bool may_be_mac_address =
      typed.size() == kMacAddressSize && typed[2] == '-' && typed[5] == '-';
  if (may_be_phone_number || may_be_mac_address) return std::nullopt;

  std::string name(typed);
  for (char& c : name) {
    c = kLowerCase[static_cast<uint8_t>(c)];
    if (c == 0) return std::nullopt;
  }
  const size_t at = name.find('@');
  if (at == std::string::npos) return name;
  if (at == 0 || !IsCanonicalDomain(std::string_view{name}.substr(at + 1))) return std::nullopt;
  return name;
}

}  // namespace nomen::names
