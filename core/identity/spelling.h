// The function that makes a name canonical (docs/formats/identities.md). It is part of every
// format: a change to what it returns for any input would leave messages without a key.

#ifndef NOMEN_CORE_IDENTITY_SPELLING_H_
#define NOMEN_CORE_IDENTITY_SPELLING_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "nomen/result.h"

namespace nomen::names {

inline constexpr size_t kMacAddressSize = std::string_view("aa:bb:cc:00:11:22").size();

// The definition. Fails with kInvalidInput.
Result<std::string> Spell(std::string_view typed);

// A short cut that calls no Unicode library, for the usual ASCII addresses and device names.
// It gives what Spell would, or nothing.
std::optional<std::string> SpellPlain(std::string_view typed);

// Whether an unwrapped name is a URI, and so not an address even if it holds an `@`.
bool IsUri(std::string_view name);

}  // namespace nomen::names

#endif  // NOMEN_CORE_IDENTITY_SPELLING_H_
