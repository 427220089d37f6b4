// Polynomials as bytes: coefficient 0 first, least significant bit first, in constant time. Degrees
// are multiples of 512, widths are from 4 to 23 bits, and the bytes fit exactly.

#ifndef NOMEN_CORE_RING_PACK_H_
#define NOMEN_CORE_RING_PACK_H_

#include "core/ring/poly.h"
#include "core/simd/backend.h"
#include "nomen/bytes.h"

namespace nomen {

// For coefficients in [0, 2^bits).
void Pack(const Poly& a, unsigned bits, MutableBytes out,
          const simd::Backend& backend = simd::Active());
Poly Unpack(size_t n, unsigned bits, ByteView bytes, const simd::Backend& backend = simd::Active());

// In two's complement, for coefficients that FitsSigned accepts.
void PackSigned(const Poly& a, unsigned bits, MutableBytes out);
Poly UnpackSigned(size_t n, unsigned bits, ByteView bytes);

// Whether every coefficient is less than 2^(bits - 1) in size.
bool FitsSigned(const Poly& a, unsigned bits);

}  // namespace nomen

#endif  // NOMEN_CORE_RING_PACK_H_
