// This file is the definition of extraction algorithm 1. No result of it may ever change.

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/ct.h"
#include "core/simd/complex.h"
#include "core/simd/gaussian_table.h"
#include "core/simd/portable/portable.h"

namespace nomen::simd::portable {
namespace {

// Coefficients s and s + n/2 are already the value at i of a polynomial of degree 2. Each pass
// merges polynomials of m values each, from the two halves of the array, into ones of 2m.
void Fft(size_t n, double* a, double* scratch) {
  const size_t points = n / 2;
  double* from = a;
  double* to = scratch;
  for (size_t m = 1; m < points; m *= 2, std::swap(from, to)) {
    for (size_t start = 0; start < points / 2; start += m) {
      for (size_t j = 0; j < m; ++j) {
        const ComplexPair merged = Merge(Get(from, points, start + j),
                                         Get(from, points, points / 2 + start + j), Root(m, j));
        Put(to, points, 2 * start + j, merged.first);
        Put(to, points, 2 * start + m + j, merged.second);
      }
    }
  }
  if (from != a) std::copy_n(from, n, a);
}

void InverseFft(size_t n, double* a, double* scratch) {
  const size_t points = n / 2;
  double* from = a;
  double* to = scratch;
  for (size_t m = points / 2; m > 0; m /= 2, std::swap(from, to)) {
    for (size_t start = 0; start < points / 2; start += m) {
      for (size_t j = 0; j < m; ++j) {
        const ComplexPair split = Split(Get(from, points, 2 * start + j),
                                        Get(from, points, 2 * start + m + j), Root(m, j));
        Put(to, points, start + j, split.first);
        Put(to, points, points / 2 + start + j, split.second);
      }
    }
  }
  if (from != a) std::copy_n(from, n, a);
}

void Scale(size_t n, const int32_t* in, double factor, double* out) {
  for (size_t i = 0; i < n; ++i) out[i] = in[i] * factor;
}

void Round(size_t n, const double* in, int32_t* out) {
  for (size_t i = 0; i < n; ++i) out[i] = static_cast<int32_t>(RoundToEven(in[i]));
}

void Combine(size_t n, double* z, const double* c, const double* b) {
  const size_t m = n / 2;
  for (size_t j = 0; j < m; ++j) {
    Put(z, m, j,
        (Get(z, m, j) - Get(c, m, j)) * Get(b, m, j) +
            (Get(z + n, m, j) - Get(c + n, m, j)) * Get(b + n, m, j));
  }
}

void DecodeBatch(Trials& trials) {
  trials.ReadWords();
  Trials::Window& window = trials.window;
  for (size_t i = 0; i < Trials::kBatch; ++i) {
    const uint32_t* column =
        &window.words[i / kTrialsPerGroup * kWordsPerGroup + i % kTrialsPerGroup];
    const auto row = [column](size_t index) { return column[index * kTrialsPerGroup]; };
    int32_t magnitude = 0;
    for (const auto& tail : kBaseTails) {
      int32_t borrow = 0;  // Ends as -1 if the 78-bit draw is below this tail.
      for (size_t limb = 0; limb < 3; ++limb) {
        borrow = (static_cast<int32_t>(row(limb) & kLimbMask) - tail[limb] + borrow) >> 31;
      }
      magnitude -= borrow;
    }
    const int32_t negative = static_cast<int32_t>(row(2)) >> 31;
    window.proposal[Trials::kCarried + i] = (magnitude ^ negative) - negative;
    window.relief[Trials::kCarried + i] = (magnitude * magnitude - magnitude) * kBaseSteepness;
    window.uniform[Trials::kCarried + i] = row(4) * 0x1p-32 + (row(3) + 1.0) * 0x1p-64;
  }
  trials.next = Trials::kCarried;
}

// 2^-f for |f| <= 1/2, by Estrin's scheme.
double PowerOfHalf(double f) {
  const double* c = kExpCoefficients;
  const double f2 = f * f;
  const double f4 = f2 * f2;
  const double low = (c[0] + c[1] * f) + (c[2] + c[3] * f) * f2;
  const double middle = (c[4] + c[5] * f) + (c[6] + c[7] * f) * f2;
  const double high = (c[8] + c[9] * f) + c[10] * f2;
  return low + (middle * f4 + high * (f4 * f4));
}

// The rounding sampler of Lin, Tibouchi, Yu and Zhang. It accepts y with probability
// 2^-x / excess, where x = k + f lies between 0 and 94.
double SampleInteger(const Leaf& leaf, double centre, Trials& trials) {
  const double nearest = RoundToEven(centre);
  const double offset = centre - nearest;
  while (true) {
    if (trials.next == Trials::kEnd) DecodeBatch(trials);
    const size_t i = trials.next++;
    const double distance = trials.window.proposal[i] - offset;
    const double x = distance * distance * leaf.steepness - trials.window.relief[i];
    const double k = RoundToEven(x);
    const auto two_to_k = std::bit_cast<double>((static_cast<int64_t>(k) + 1023) << 52);
    const bool accepted = trials.window.uniform[i] * leaf.excess * two_to_k <= PowerOfHalf(x - k);
    // The chance of this depends on neither the centre nor the width.
    if (ct::Declassified(accepted)) return nearest + trials.window.proposal[i];
  }
}

void SamplePair(const Leaf& leaf, double* pair, SamplerRun& run) {
  for (size_t i = 0; i < 2; ++i) {
    if (run.centres != nullptr) *run.centres++ = pair[i];
    pair[i] = SampleInteger(leaf, pair[i], *run.streams[i]);
  }
}

struct Walk {
  // Replaces (t0, t1), of m values each, by (z0, z1).
  void Node(size_t m, const double* level, size_t position, double* t, double* scratch) {
    double* t1 = t + 2 * m;
    const double* l10 = level + 2 * m * position;
    Descend(m, level, 2 * position + 1, t1, scratch);
    for (size_t j = 0; j < m; ++j) {
      const Complex z1 = Merged(m, scratch, j);
      Put(t, m, j, Get(t, m, j) + (Get(t1, m, j) - z1) * Get(l10, m, j));
      Put(t1, m, j, z1);
    }
    Descend(m, level, 2 * position, t, scratch);
    for (size_t j = 0; j < m; ++j) Put(t, m, j, Merged(m, scratch, j));
  }

  // Samples around one polynomial of m values, and leaves the even and odd parts in `parts`.
  void Descend(size_t m, const double* level, size_t child, const double* t, double* parts) {
    if (m == 1) {
      std::copy_n(t, 2, parts);
      SamplePair(tree.leaves[child], parts, run);
      return;
    }
    const size_t half = m / 2;
    for (size_t j = 0; j < half; ++j) {
      const ComplexPair split = Split(Get(t, m, j), Get(t, m, half + j), Root(half, j));
      Put(parts, half, j, split.first);
      Put(parts + m, half, j, split.second);
    }
    Node(half, level + tree.n, child, parts, parts + 2 * m);
  }

  // Value j of the polynomial whose parts Descend left.
  static Complex Merged(size_t m, const double* parts, size_t j) {
    if (m == 1) return Get(parts, 1, 0);
    const size_t half = m / 2;
    const size_t i = j & (half - 1);
    const ComplexPair merged = Merge(Get(parts, half, i), Get(parts + m, half, i), Root(half, i));
    return j < half ? merged.first : merged.second;
  }

  const Tree& tree;
  SamplerRun& run;
};

void SampleTree(const Tree& tree, double* c, double* scratch, SamplerRun& run) {
  Walk{tree, run}.Node(tree.n / 2, tree.nodes, 0, c, scratch);
}

void SampleTrees(const Tree& tree, double* const* c, double* const* scratch, SamplerRun* runs) {
  for (size_t i = 0; i < kGroupSize; ++i) SampleTree(tree, c[i], scratch[i], runs[i]);
}

}  // namespace

constinit const FloatKernels kFloatKernels = {
    .fft = Fft,
    .inverse_fft = InverseFft,
    .scale = Scale,
    .round = Round,
    .combine = Combine,
    .sample_pair = SamplePair,
    .sample_tree = SampleTree,
    .sample_trees = SampleTrees,
};

}  // namespace nomen::simd::portable
