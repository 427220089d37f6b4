// SHA-512 and the three constructions on it. Parts are simply joined, so the caller makes the
// encoding unambiguous: at most one part may vary in size without a length before it.

#ifndef NOMEN_CORE_SYMMETRIC_HASH_H_
#define NOMEN_CORE_SYMMETRIC_HASH_H_

#include <array>
#include <cstdint>
#include <initializer_list>

#include "core/base/purpose.h"
#include "core/base/secret.h"
#include "nomen/bytes.h"

namespace nomen {

using Digest = std::array<uint8_t, 32>;
using Digest512 = std::array<uint8_t, 64>;
using Parts = std::initializer_list<ByteView>;

// SHA-512(parts), for bytes that already start with their purpose.
Digest512 Sha512(Parts parts);

// SHA-512(purpose | parts), where the result is a secret.
Secret<64> SecretSha512(Purpose purpose, Parts parts);

// The first 32 bytes of SHA-512(purpose | parts).
Digest Hash(Purpose purpose, Parts parts);

// The first 32 bytes of HMAC-SHA-512(key, purpose | parts). Compare it with ct::Equal.
Digest Mac(const SecretKey& key, Purpose purpose, Parts parts);

// The same function as Mac, where the result is a key. No purpose serves both.
SecretKey DeriveKey(const SecretKey& key, Purpose purpose, Parts parts);

}  // namespace nomen

#endif  // NOMEN_CORE_SYMMETRIC_HASH_H_
