// Public documents as text that survives mail: base64 between a BEGIN and an END line
// (docs/formats/trust.md). It is not constant time.

#ifndef NOMEN_CORE_BASE_ARMOR_H_
#define NOMEN_CORE_BASE_ARMOR_H_

#include <string>
#include <string_view>

#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen {

// `label` is what follows BEGIN and END, such as "NOMEN BUNDLE".
std::string Armor(std::string_view label, ByteView document);

// Finds the document in text as people save and mail it. Fails with kInvalidInput if there is
// none, or two that differ, and with kDamaged if one is cut short or is not canonical base64.
Result<Bytes> Dearmor(std::string_view label, ByteView saved);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_ARMOR_H_
