// The canonical spelling of a domain (docs/formats/identities.md).

#ifndef NOMEN_CORE_IDENTITY_DOMAIN_H_
#define NOMEN_CORE_IDENTITY_DOMAIN_H_

#include <string>
#include <string_view>

#include "nomen/result.h"

namespace nomen {

// What `typed` becomes after the `@` of an address, and so what Identity::domain() gives for it:
// 1 to 253 characters of `a-z0-9_-.`. A spelling is canonical if this returns it unchanged.
// Fails with kInvalidInput, and says which character or rule.
Result<std::string> CanonicalDomain(std::string_view typed);

}  // namespace nomen

#endif  // NOMEN_CORE_IDENTITY_DOMAIN_H_
