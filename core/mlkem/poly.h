// The ring Z_q[X]/(X^256 + 1) and its number-theoretic transform (FIPS 203, section 4.3).
//
// Every function takes and leaves coefficients of magnitude below q, and runs in constant time.

#ifndef NOMEN_CORE_MLKEM_POLY_H_
#define NOMEN_CORE_MLKEM_POLY_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/base/secret.h"

namespace nomen::mlkem {

inline constexpr size_t kN = 256;
inline constexpr size_t kRank = 4;  // The standard's k.

// Zero at first, and wiped at the end.
struct Coefficients : std::array<int16_t, kN> {
  Coefficients() : array{} {}
  Coefficients(const Coefficients&) = default;
  Coefficients& operator=(const Coefficients&) = default;
  ~Coefficients() { Wipe(data(), kN * sizeof(int16_t)); }
};

struct Poly : Coefficients {};

// The residues modulo 128 quadratics: all their constant terms, and then all their linear terms.
// The standard interleaves the two.
struct NttPoly : Coefficients {};
using NttVector = std::array<NttPoly, kRank>;

NttPoly FromStandardOrder(const Coefficients& interleaved);
Coefficients ToStandardOrder(const NttPoly& a);

NttPoly ToNtt(const Poly& a);
Poly FromNtt(const NttPoly& a);

Poly operator+(const Poly& a, const Poly& b);
Poly operator-(const Poly& a, const Poly& b);
NttPoly operator+(const NttPoly& a, const NttPoly& b);

// The sum of the products a[i]·b[i].
NttPoly Dot(const NttVector& a, const NttVector& b);

}  // namespace nomen::mlkem

#endif  // NOMEN_CORE_MLKEM_POLY_H_
