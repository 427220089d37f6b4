// The canonical spelling of a domain (docs/formats/identities.md).

#ifndef NOMEN_CORE_IDENTITY_DOMAIN_H_
#define NOMEN_CORE_IDENTITY_DOMAIN_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "nomen/result.h"

namespace nomen {

// What `typed`, once trimmed, becomes after the `@` of an address, and so what Identity::domain()
// gives for it: 1 to 253 characters of `a-z0-9_-.`. A spelling is canonical if this returns it
// unchanged. Fails with kInvalidInput, and says which character or rule.
Result<std::string> CanonicalDomain(std::string_view typed);

namespace names {

inline constexpr size_t kMaxLabelSize = 63;

// The same, for text that Fold has returned.
Result<std::string> EncodeDomain(std::u32string_view folded);

}  // namespace names
}  // namespace nomen

#endif  // NOMEN_CORE_IDENTITY_DOMAIN_H_
