#include "core/keygen/short_pair.h"

#include <bit>
#include <cmath>

#include "core/fft/spectrum.h"
#include "core/ring/pack.h"
#include "core/ring/ring.h"

namespace nomen {

ShortPairs::ShortPairs(const TrapdoorParams& params, const SecretKey& seed)
    : params_(params), stream_(seed.Expose()) {
  // Beyond ten sigmas lies less than 2^-63.
  tails_.resize(std::bit_ceil(static_cast<size_t>(10 * params.sigma_fg) + 2));
  std::vector<double> weights(tails_.size());  // Of |x| > i, summed from the small end.
  for (size_t i = tails_.size() - 1; i > 0; --i) {
    const double sigmas = static_cast<double>(i) / params.sigma_fg;
    weights[i - 1] = weights[i] + 2 * std::exp(-sigmas * sigmas / 2);
  }
  for (size_t i = 0; i < tails_.size(); ++i) {
    tails_[i] = static_cast<uint64_t>(0x1p63 * weights[i] / (weights[0] + 1));
  }
}

void ShortPairs::Draw(Poly& a) {
  WipedVector<uint64_t> words(a.size());
  stream_.Fill({reinterpret_cast<uint8_t*>(words.data()), words.size() * sizeof(uint64_t)});
  for (size_t i = 0; i < a.size(); ++i) {
    size_t size = 0;  // How many tails are above the draw.
    for (size_t step = tails_.size() / 2; step > 0; step /= 2) {
      size += step * static_cast<size_t>(tails_[size + step - 1] > words[i] >> 1);
    }
    a[i] = static_cast<int32_t>(size) * (1 - 2 * static_cast<int32_t>(words[i] & 1));
  }
}

void ShortPairs::Next(Poly& f, Poly& g) {
  do {
    Draw(f);
    Draw(g);
  } while (!IsGood(f, g));
}

// The longest Gram-Schmidt vector is the first of either half (Ducas, Lyubashevsky and Prest): that
// is (g, -f), or q (f*, g*) / (f f* + g g*).
bool ShortPairs::IsGood(const Poly& f, const Poly& g) const {
  const Ring ring(params_.n, params_.q, simd::Active());
  const int64_t first = ring.Autocorrelation(f, 0) + ring.Autocorrelation(g, 0);
  if (first % 2 == 0 || first > params_.gram_schmidt_bound) return false;
  if (!FitsSigned(f, params_.small_bits) || !FitsSigned(g, params_.small_bits)) return false;

  const Spectrum f_values(f, ring.backend());
  const Spectrum g_values(g, ring.backend());
  double sum = 0;
  for (size_t j = 0; j < f_values.size(); ++j) {
    sum += 1 / (SquaredNorm(f_values[j]) + SquaredNorm(g_values[j]));
  }
  const double second = sum / static_cast<double>(f_values.size()) * params_.q * params_.q;
  return second <= static_cast<double>(params_.gram_schmidt_bound) &&
         ring.Divide(ring.ToNtt(g), ring.ToNtt(f)).has_value();
}

}  // namespace nomen
