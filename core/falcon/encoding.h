// Falcon's standard encodings. Everything here is public.

#ifndef NOMEN_CORE_FALCON_ENCODING_H_
#define NOMEN_CORE_FALCON_ENCODING_H_

#include <optional>

#include "core/falcon/params.h"
#include "core/ring/poly.h"
#include "nomen/bytes.h"

namespace nomen::falcon {

Bytes EncodePublicKey(const Params& params, const Poly& h);
std::optional<Poly> DecodePublicKey(const Params& params, ByteView bytes);

// Padded to params.signature_size; nothing if s2 does not compress to fit.
std::optional<Bytes> EncodeSignature(const Params& params, ByteView salt, const Poly& s2);

// Fills s2 and gives the salt. Takes a signature that is fully padded or not padded at all.
std::optional<ByteView> DecodeSignature(const Params& params, ByteView signature, Poly& s2);

// The point in [0, q)^n that a signature must be close to.
Poly HashToPoint(const Params& params, ByteView salt, ByteView message);

}  // namespace nomen::falcon

#endif  // NOMEN_CORE_FALCON_ENCODING_H_
