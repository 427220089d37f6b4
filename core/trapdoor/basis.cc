#include "core/trapdoor/basis.h"

#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/ring/pack.h"
#include "core/ring/ring.h"

namespace nomen {

Basis Basis::Unpack(const TrapdoorParams& params, ByteView bytes) {
  NOMEN_CHECK(bytes.size() == params.basis_size());
  Decoder decoder(bytes);
  const auto next = [&](unsigned bits) {
    return UnpackSigned(params.n, bits, decoder.Fixed(params.n * bits / 8));
  };
  return {next(params.small_bits), next(params.small_bits), next(params.large_bits),
          next(params.large_bits)};
}

SecretBytes Basis::Pack(const TrapdoorParams& params) const {
  SecretBytes bytes(params.basis_size());
  MutableBytes rest = bytes.ExposeForWriting();
  const auto append = [&](const Poly& a, unsigned bits) {
    PackSigned(a, bits, rest.first(params.n * bits / 8));
    rest = rest.subspan(params.n * bits / 8);
  };
  append(f, params.small_bits);
  append(g, params.small_bits);
  append(big_f, params.large_bits);
  append(big_g, params.large_bits);
  return bytes;
}

// The verdicts of these three say only whether a key is well formed.

bool Basis::FitsWidths(const TrapdoorParams& params) const {
  return ct::Declassified(FitsSigned(f, params.small_bits)) &&
         ct::Declassified(FitsSigned(g, params.small_bits)) &&
         ct::Declassified(FitsSigned(big_f, params.large_bits)) &&
         ct::Declassified(FitsSigned(big_g, params.large_bits));
}

// No coefficient of f G - g F - q reaches 2^35, and these primes multiply to over 2^45. So it is
// zero if it is zero modulo both.
bool Basis::SolvesEquation(const TrapdoorParams& params, const simd::Backend& backend) const {
  int32_t residues = 0;
  for (const int32_t prime : {8380417, 8318977}) {
    const Ring ring(params.n, prime, backend);
    Poly left = ring.Multiply(ring.ToNtt(f), ring.ToNtt(big_g));
    left[0] -= params.q;
    for (const int32_t value : ring.SubtractProduct(left, ring.ToNtt(g), ring.ToNtt(big_f))) {
      residues |= value;
    }
  }
  return ct::Declassified(residues == 0);
}

bool Basis::HasOddNorm() const {
  int32_t parity = 0;
  for (size_t i = 0; i < f.size(); ++i) parity ^= f[i] ^ g[i];
  return ct::Declassified((parity & 1) != 0);
}

}  // namespace nomen
