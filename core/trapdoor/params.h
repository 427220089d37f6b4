// What the identity KEM and Falcon each tell the trapdoor code about their lattice.

#ifndef NOMEN_CORE_TRAPDOOR_PARAMS_H_
#define NOMEN_CORE_TRAPDOOR_PARAMS_H_

#include <cstddef>
#include <cstdint>

namespace nomen {

// Every sigma is a standard deviation.
struct TrapdoorParams {
  size_t n;                    // The ring is Z[x]/(x^n + 1).
  int32_t q;                   // The modulus.
  double sigma_fg;             // Of the coefficients of f and g.
  double sigma;                // Of the coefficients of a sampled (s1, s2).
  double sigma_min;            // The least that a leaf of the tree may have.
  int64_t gram_schmidt_bound;  // On squared norms: floor(1.17^2 q).
  int64_t norm_bound;          // On the squared norm of (s1, s2).
  unsigned small_bits;         // Signed bits that hold a coefficient of f or g.
  unsigned large_bits;         // The same for F and G.

  // The bytes of a stored (f, g, F, G).
  constexpr size_t basis_size() const { return 2 * n * (small_bits + large_bits) / 8; }
};

}  // namespace nomen

#endif  // NOMEN_CORE_TRAPDOOR_PARAMS_H_
