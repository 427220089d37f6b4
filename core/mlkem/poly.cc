// The transform has constant geometry (Pease): every layer pairs element i with element i + 128 and
// writes the results to 2i and 2i + 1. So each is one loop of 128 steps that vectorises, where the
// standard's last layers have loops of 4 and 2.
//
// A layer rotates the 8 bits of an index left by one. Before layer l, the low l bits of i are thus
// the number of the standard's block; after all 7, the bit that tells a linear term from a constant
// one has reached the top, which is the order of NttPoly.

#include "core/mlkem/poly.h"

#include "core/mlkem/field.h"

namespace nomen::mlkem {
namespace {

constexpr size_t kHalf = kN / 2;
constexpr size_t kLayers = 7;
constexpr int kZeta = 17;  // Has order 256.

using Factors = std::array<int16_t, kHalf>;

consteval int BitReverse7(size_t value) {
  size_t reversed = 0;
  for (size_t bit = 0; bit < kLayers; ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return static_cast<int>(reversed);
}

// Block b of layer l multiplies by root^BitReverse7(2^l + b).
consteval std::array<Factors, kLayers> Twiddles(int root) {
  std::array<Factors, kLayers> twiddles{};
  for (size_t layer = 0; layer < kLayers; ++layer) {
    const size_t blocks = size_t{1} << layer;
    for (size_t i = 0; i < kHalf; ++i) {
      twiddles[layer][i] = Factor(Power(root, BitReverse7(blocks + i % blocks)));
    }
  }
  return twiddles;
}

// Quadratic i is X² - gamma_i.
consteval Factors Gammas() {
  Factors gammas{};
  for (size_t i = 0; i < kHalf; ++i) gammas[i] = Factor(Power(kZeta, 2 * BitReverse7(i) + 1));
  return gammas;
}

constexpr auto kForward = Twiddles(kZeta);
constexpr auto kBackward = Twiddles(Power(kZeta, kQ - 2));
constexpr Factors kGammas = Gammas();

// Adds less than q to each magnitude.
void Split(const Coefficients& in, const Factors& twiddles, Coefficients& out) {
  for (size_t i = 0; i < kHalf; ++i) {
    const int16_t low = in[i];
    const int16_t high = Montgomery(in[kHalf + i], twiddles[i]);
    out[2 * i] = Low(low + high);
    out[2 * i + 1] = Low(low - high);
  }
}

// Undoes Split but for a factor of 2. Takes and leaves magnitudes below q.
void Merge(const Coefficients& in, const Factors& twiddles, Coefficients& out) {
  for (size_t i = 0; i < kHalf; ++i) {
    const int16_t plus = in[2 * i];
    const int16_t minus = in[2 * i + 1];
    out[i] = Reduce(Low(plus + minus));
    out[kHalf + i] = Montgomery(Low(plus - minus), twiddles[i]);
  }
}

template <typename P, int sign>
P Combine(const P& a, const P& b) {
  P result;
  for (size_t i = 0; i < kN; ++i) result[i] = Reduce(Low(a[i] + sign * b[i]));
  return result;
}

}  // namespace

NttPoly FromStandardOrder(const Coefficients& interleaved) {
  NttPoly a;
  for (size_t i = 0; i < kHalf; ++i) {
    a[i] = interleaved[2 * i];
    a[kHalf + i] = interleaved[2 * i + 1];
  }
  return a;
}

Coefficients ToStandardOrder(const NttPoly& a) {
  Coefficients interleaved;
  for (size_t i = 0; i < kHalf; ++i) {
    interleaved[2 * i] = a[i];
    interleaved[2 * i + 1] = a[kHalf + i];
  }
  return interleaved;
}

NttPoly ToNtt(const Poly& a) {
  NttPoly result;
  Coefficients between;
  Split(a, kForward[0], result);
  for (size_t layer = 1; layer < kLayers; layer += 2) {
    Split(result, kForward[layer], between);
    Split(between, kForward[layer + 1], result);
  }
  for (int16_t& c : result) c = Reduce(c);  // From below 8q, which fits 16 bits.
  return result;
}

Poly FromNtt(const NttPoly& a) {
  Poly result;
  Coefficients between;
  Merge(a, kBackward[kLayers - 1], result);
  for (size_t layer = kLayers - 1; layer > 0; layer -= 2) {
    Merge(result, kBackward[layer - 1], between);
    Merge(between, kBackward[layer - 2], result);
  }
  constexpr int16_t kUndoDoubling = Factor(Power(1 << kLayers, kQ - 2));
  for (int16_t& c : result) c = Montgomery(c, kUndoDoubling);
  return result;
}

Poly operator+(const Poly& a, const Poly& b) { return Combine<Poly, 1>(a, b); }
Poly operator-(const Poly& a, const Poly& b) { return Combine<Poly, -1>(a, b); }
NttPoly operator+(const NttPoly& a, const NttPoly& b) { return Combine<NttPoly, 1>(a, b); }

// (a0 + a1·X)(b0 + b1·X) = a0·b0 + gamma·a1·b1 + (a0·b1 + a1·b0)·X.
NttPoly Dot(const NttVector& a, const NttVector& b) {
  constexpr int16_t kTimesR = Factor(kR);
  NttPoly result;
  for (size_t i = 0; i < kHalf; ++i) {
    // Each product is divided by R and is below q. No sum has more than 8, so none overflows.
    int16_t constant = 0;
    int16_t linear = 0;
    int16_t square = 0;
    for (size_t k = 0; k < kRank; ++k) {
      const int16_t a0 = a[k][i];
      const int16_t a1 = a[k][kHalf + i];
      const int16_t b0 = b[k][i];
      const int16_t b1 = b[k][kHalf + i];
      constant = Low(constant + Montgomery(a0, b0));
      linear = Low(linear + Montgomery(a0, b1) + Montgomery(a1, b0));
      square = Low(square + Montgomery(a1, b1));
    }
    result[i] = Montgomery(Low(constant + Montgomery(square, kGammas[i])), kTimesR);
    result[kHalf + i] = Montgomery(linear, kTimesR);
  }
  return result;
}

}  // namespace nomen::mlkem
