// The first half of key generation: a short (f, g) that would make a good basis.

#ifndef NOMEN_CORE_KEYGEN_SHORT_PAIR_H_
#define NOMEN_CORE_KEYGEN_SHORT_PAIR_H_

#include <cstdint>
#include <vector>

#include "core/base/secret.h"
#include "core/ring/poly.h"
#include "core/symmetric/aes_ctr.h"
#include "core/trapdoor/params.h"

namespace nomen {

class ShortPairs {
 public:
  ShortPairs(const TrapdoorParams& params, const SecretKey& seed);

  // Draws until the squared norm of (f, g) is odd, both fit their width, f is invertible modulo q,
  // and the basis that they complete to would meet the Gram-Schmidt bound.
  void Next(Poly& f, Poly& g);

  // One polynomial of independent Gaussian coefficients.
  void Draw(Poly& a);

 private:
  bool IsGood(const Poly& f, const Poly& g) const;

  const TrapdoorParams& params_;
  std::vector<uint64_t> tails_;  // Entry i is 2^63 P(|x| > i); the size is a power of two.
  AesCtr stream_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_KEYGEN_SHORT_PAIR_H_
