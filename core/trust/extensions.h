// The list by which a bundle or a standing can gain fields later (docs/formats/trust.md).

#ifndef NOMEN_CORE_TRUST_EXTENSIONS_H_
#define NOMEN_CORE_TRUST_EXTENSIONS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/codec.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::trust {

struct Extension {
  uint16_t type;
  Bytes body;
};

// Fails with kInvalidInput if they break a rule of the list, or one is unknown and critical.
Status CheckExtensions(std::span<const Extension> extensions);

// They must have passed the check.
void WriteExtensions(std::span<const Extension> extensions, Encoder& out);

// They are yet to be checked, and so is `in`.
std::vector<Extension> ReadExtensions(Decoder& in);

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_EXTENSIONS_H_
