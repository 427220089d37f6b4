#include "authn/name.h"

#include <algorithm>
#include <utility>

namespace nomen::authn {

bool EqualApartFromCase(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::optional<Identity> StatedName(std::string_view stated) {
  Result<Identity> identity = Identity::Parse(stated);
  if (!identity.ok() || !EqualApartFromCase(identity->text(), stated)) return std::nullopt;
  return *std::move(identity);
}

}  // namespace nomen::authn
