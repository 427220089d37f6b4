// The secret basis of an NTRU lattice: rows (g, -f) and (G, -F), with f G - g F = q.

#ifndef NOMEN_CORE_TRAPDOOR_BASIS_H_
#define NOMEN_CORE_TRAPDOOR_BASIS_H_

#include "core/base/secret.h"
#include "core/ring/poly.h"
#include "core/simd/backend.h"
#include "core/trapdoor/params.h"
#include "nomen/bytes.h"

namespace nomen {

struct Basis {
  // Takes params.basis_size() bytes, and checks nothing.
  static Basis Unpack(const TrapdoorParams& params, ByteView bytes);

  // f, g, F and G in turn. They must fit their widths.
  SecretBytes Pack(const TrapdoorParams& params) const;

  bool FitsWidths(const TrapdoorParams& params) const;

  // Whether f G - g F = q over the integers. They must fit their widths.
  bool SolvesEquation(const TrapdoorParams& params, const simd::Backend& backend) const;

  // Whether the squared norm of (f, g) is odd. The last two centres that the sampler meets are
  // multiples of its inverse, so they are then never the half-integers where rounding jumps.
  bool HasOddNorm() const;

  Poly f;
  Poly g;
  Poly big_f;
  Poly big_g;
};

}  // namespace nomen

#endif  // NOMEN_CORE_TRAPDOOR_BASIS_H_
