// Pornin and Prest, "More Efficient Algorithms for the NTRU Key Generation using the Field Norm".
// The norm N(f)(x^2) = f(x) f(-x) halves the degree and doubles the bits. At degree 1 the equation
// is Bezout's; each solution is then lifted one ring up and shortened by Babai's rounding.

#include "core/keygen/ntru_solve.h"

#include <NTL/ZZX.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/fft/spectrum.h"

namespace nomen {
namespace {

using NTL::ZZ;
using NTL::ZZX;

struct Pair {
  ZZX f;
  ZZX g;

  long Bits() const { return std::max(NTL::MaxBits(f), NTL::MaxBits(g)); }
};

// Modulo x^n + 1, for degrees below 2n.
void Wrap(ZZX& a, long n) {
  for (long i = n; i <= deg(a); ++i) a[i - n] -= a[i];
  NTL::trunc(a, a, n);
}

ZZX Multiply(const ZZX& a, const ZZX& b, long n) {
  ZZX product = a * b;
  Wrap(product, n);
  return product;
}

// The even (0) or odd (1) coefficients.
ZZX Part(const ZZX& a, long parity, long n) {
  ZZX part;
  part.SetLength(n / 2);
  for (long i = 0; i < n / 2; ++i) part[i] = coeff(a, 2 * i + parity);
  part.normalize();
  return part;
}

ZZX FieldNorm(const ZZX& a, long n) {
  ZZX norm = sqr(Part(a, 0, n)) - (sqr(Part(a, 1, n)) << 1);
  Wrap(norm, n / 2);
  return norm;
}

// below(x^2) a(-x), of degree n.
ZZX Lift(const ZZX& below, const ZZX& a, long n) {
  const ZZX even = Multiply(below, Part(a, 0, n), n / 2);
  const ZZX odd = Multiply(below, Part(a, 1, n), n / 2);
  ZZX lifted;
  lifted.SetLength(n);
  for (long i = 0; i < n / 2; ++i) {
    lifted[2 * i] = coeff(even, i);
    lifted[2 * i + 1] = -coeff(odd, i);
  }
  lifted.normalize();
  return lifted;
}

// The bits to drop so that the rest fit a long, which then rounds to a double.
long Excess(long bits) { return std::max(0L, bits - 62); }

Spectrum Approximate(const ZZX& a, long dropped, long n) {
  WipedVector<double> coefficients(static_cast<size_t>(n));
  ZZ top;
  for (long i = 0; i <= deg(a); ++i) {
    RightShift(top, a[i], dropped);
    coefficients[static_cast<size_t>(i)] = static_cast<double>(to_long(top));
  }
  return {std::move(coefficients), simd::Active()};
}

// big -= 2^shift k small.
void SubtractMultiple(ZZX& big, const ZZX& k, const ZZX& small, long shift, long n) {
  ZZX product = Multiply(k, small, n);
  for (long i = 0; i <= deg(product); ++i) product[i] <<= shift;
  big -= product;
}

// Subtracts the multiple of (f, g) that is nearest to (F, G): k = (F f* + G g*) / (f f* + g g*).
// Doubles give only the top of k, so this takes many steps. False if they stop making progress.
bool Shorten(const Pair& small, Pair& big, long n) {
  constexpr int kBitsPerStep = 50;
  constexpr int kMostIdleSteps = 4;
  const long small_dropped = Excess(small.Bits());
  const Spectrum f = Approximate(small.f, small_dropped, n);
  const Spectrum g = Approximate(small.g, small_dropped, n);

  long best = big.Bits();
  for (int idle = 0; idle < kMostIdleSteps;) {
    const long big_dropped = Excess(big.Bits());
    Spectrum quotient = Approximate(big.f, big_dropped, n);
    const Spectrum big_g = Approximate(big.g, big_dropped, n);
    for (size_t j = 0; j < f.size(); ++j) {
      quotient.Set(j, (MulConjugate(quotient[j], f[j]) + MulConjugate(big_g[j], g[j])) *
                          (1 / (SquaredNorm(f[j]) + SquaredNorm(g[j]))));
    }
    const WipedVector<double> estimate = quotient.Coefficients();
    double largest = 0;
    for (const double value : estimate) {
      if (!std::isfinite(value)) return false;
      largest = std::max(largest, std::abs(value));
    }

    // The true k is the estimate times 2^scale. This step takes its top bits, as 2^shift k.
    const long scale = big_dropped - small_dropped;
    const long k_bits = largest == 0 ? 0 : scale + std::ilogb(largest) + 1;
    const long shift = std::max(0L, k_bits - kBitsPerStep);
    ZZX k;
    k.SetLength(n);
    for (long i = 0; i < n; ++i) {
      k[i] = std::lround(std::scalbln(estimate[static_cast<size_t>(i)], scale - shift));
    }
    k.normalize();
    SubtractMultiple(big.f, k, small.f, shift, n);
    SubtractMultiple(big.g, k, small.g, shift, n);

    // A k this small was exact to far below its unit, so another step would find nothing.
    if (k_bits <= kBitsPerStep / 2) return true;
    idle = big.Bits() < best ? 0 : idle + 1;
    best = std::min(best, big.Bits());
  }
  return false;
}

std::optional<Pair> Solve(const Pair& small, long n, long q) {
  if (n == 1) {
    ZZ divisor;
    ZZ u;
    ZZ v;
    XGCD(divisor, u, v, coeff(small.f, 0), coeff(small.g, 0));
    if (IsOne(divisor) == 0) return std::nullopt;
    return Pair{ZZX(NTL::INIT_MONO, 0, -q * v), ZZX(NTL::INIT_MONO, 0, q * u)};
  }
  const std::optional<Pair> below = Solve({FieldNorm(small.f, n), FieldNorm(small.g, n)}, n / 2, q);
  if (!below.has_value()) return std::nullopt;
  Pair big = {Lift(below->f, small.g, n), Lift(below->g, small.f, n)};
  if (!Shorten(small, big, n)) return std::nullopt;
  return big;
}

ZZX FromPoly(const Poly& a) {
  ZZX converted;
  converted.SetLength(static_cast<long>(a.size()));
  for (size_t i = 0; i < a.size(); ++i) converted[static_cast<long>(i)] = a[i];
  converted.normalize();
  return converted;
}

Poly ToPoly(const ZZX& a, size_t n) {
  Poly converted(n);
  for (size_t i = 0; i < n; ++i) converted[i] = to_int(coeff(a, static_cast<long>(i)));
  return converted;
}

}  // namespace

std::optional<Basis> SolveNtru(const TrapdoorParams& params, const Poly& f, const Poly& g) {
  const std::optional<Pair> big =
      Solve({FromPoly(f), FromPoly(g)}, static_cast<long>(params.n), params.q);
  if (!big.has_value() || big->Bits() >= params.large_bits) return std::nullopt;
  return Basis{f, g, ToPoly(big->f, params.n), ToPoly(big->g, params.n)};
}

}  // namespace nomen
