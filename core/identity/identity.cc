#include "nomen/identity.h"

#include "core/base/check.h"
#include "core/identity/spelling.h"

namespace nomen {

Result<Identity> Identity::Parse(std::string_view typed) {
  if (std::optional<std::string> plain = names::SpellPlain(typed)) {
    return Identity(*std::move(plain));
  }
  NOMEN_ASSIGN(std::string text, names::Spell(typed));
  return Identity(std::move(text));
}

Result<Identity> Identity::ParseCanonical(std::string_view text) {
  Result<Identity> identity = Parse(text);
  if (identity.ok() && identity->text() != text) {
    return Error(Code::kInvalidInput, "the name is not in its canonical spelling",
                 "write it as " + identity->text());
  }
  return identity;
}

std::optional<std::string_view> Identity::domain() const {
  const size_t at = text_.find('@');
  if (at == std::string::npos || names::IsUri(text_)) return std::nullopt;
  return std::string_view{text_}.substr(at + 1);
}

}  // namespace nomen
