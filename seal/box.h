// Encryption of secrets at rest (docs/formats/seals.md).

#ifndef NOMEN_SEAL_BOX_H_
#define NOMEN_SEAL_BOX_H_

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/base/secret.h"
#include "core/symmetric/random.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::seal {

// `name` says which secret this is. It is not stored, and the box opens under no other, so boxes
// cannot be swapped. One key may close any number of boxes.
Result<Bytes> CloseBox(const SecretKey& key, std::string_view name, ByteView secret,
                       Random& random);

// Nothing, unless CloseBox made `box` with this key and name.
std::optional<SecretBytes> OpenBox(const SecretKey& key, std::string_view name, ByteView box);

// How every seal ends: `header`, which holds the seal's public settings, and then a box around
// `key` that opens behind no other header.
Result<Bytes> WrapKey(const SecretKey& seal_key, ByteView header, const SecretKey& key,
                      Random& random);
std::optional<SecretKey> UnwrapKey(const SecretKey& seal_key, size_t header_size, ByteView wrapped);

// The size of that box.
inline constexpr size_t kKeyBoxSize = 80;

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_BOX_H_
