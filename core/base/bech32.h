// Bech32m (BIP 350) with no limit on length, for secrets that people copy by hand. No branch or
// address depends on the data. Up to 1023 characters, the checksum catches any three wrong ones.
//
// A prefix is visible ASCII in lower case. Unlike the BIP's, these readers take a mix of cases:
// phones and word processors capitalise the first letter of whatever is pasted.

#ifndef NOMEN_CORE_BASE_BECH32_H_
#define NOMEN_CORE_BASE_BECH32_H_

#include <optional>
#include <string_view>

#include "core/base/secret.h"
#include "nomen/bytes.h"

namespace nomen {

// The prefix, "1", the data and the checksum, in lower case.
SecretBytes ToBech32m(std::string_view prefix, ByteView data);

// Whether `text` starts with the prefix and "1".
bool HasBech32Prefix(std::string_view prefix, ByteView text);

// Nothing unless `text` is, case apart, what ToBech32m gives for some data.
std::optional<SecretBytes> FromBech32m(std::string_view prefix, ByteView text);

// The layer below: the checked data as groups of five bits, one to a byte.
std::optional<SecretBytes> GroupsFromBech32m(std::string_view prefix, ByteView text);

// The older code of BIP 173, for formats that are not ours. It can miss a `q` added before a last
// `p`, so the data must state its own length.
SecretBytes ToBech32(std::string_view prefix, ByteView data);
std::optional<SecretBytes> FromBech32(std::string_view prefix, ByteView text);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_BECH32_H_
