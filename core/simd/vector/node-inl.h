// What a node of the tree does before, between and after its two children.

// Highway includes this file once for each target.
#if defined(NOMEN_CORE_SIMD_VECTOR_NODE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NOMEN_CORE_SIMD_VECTOR_NODE_INL_H_
#undef NOMEN_CORE_SIMD_VECTOR_NODE_INL_H_
#else
#define NOMEN_CORE_SIMD_VECTOR_NODE_INL_H_
#endif

#include "core/simd/vector/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nomen::simd::HWY_NAMESPACE {

// `t` holds (t0, t1), of m complex numbers each, and `parts` what a child takes and gives. With
// kTargets > 1, that many targets' numbers alternate, so m is kTargets times the node's size, and
// a vector's lanes share one root and one value of the tree.
template <size_t kMostLanes, size_t kTargets>
struct NodeSteps {
  using Tag = RealTagUpTo<kMostLanes>;
  using V = hn::Vec<Tag>;
  static constexpr Tag kTag = {};

  // Splits t1 for the second child.
  static HWY_INLINE void Begin(size_t m, const double* t, double* parts) {
    for (size_t j = 0; j < m / 2; j += hn::Lanes(kTag)) {
      V a_re, a_im, b_re, b_im;
      LoadComplex(kTag, t + 2 * m, m, j, a_re, a_im);
      LoadComplex(kTag, t + 2 * m, m, m / 2 + j, b_re, b_im);
      StoreSplit(m / 2, j, a_re, a_im, b_re, b_im, parts);
    }
  }

  // Merges z1, and splits the new t0 for the first child.
  static HWY_INLINE void Turn(size_t m, const double* l10, double* t, double* parts) {
    for (size_t j = 0; j < m / 2; j += hn::Lanes(kTag)) {
      V a_re, a_im, b_re, b_im;
      LoadMerged(m / 2, j, parts, a_re, a_im, b_re, b_im);
      Recentre(m, j, l10, t, a_re, a_im);
      Recentre(m, m / 2 + j, l10, t, b_re, b_im);
      StoreSplit(m / 2, j, a_re, a_im, b_re, b_im, parts);
    }
  }

  // Merges z0.
  static HWY_INLINE void End(size_t m, double* t, const double* parts) {
    for (size_t j = 0; j < m / 2; j += hn::Lanes(kTag)) {
      V a_re, a_im, b_re, b_im;
      LoadMerged(m / 2, j, parts, a_re, a_im, b_re, b_im);
      StoreComplex(kTag, t, m, j, a_re, a_im);
      StoreComplex(kTag, t, m, m / 2 + j, b_re, b_im);
    }
  }

  // Stores z1 over t1, and gives t0 + (t1 - z1) l10 in its place.
  static HWY_INLINE void Recentre(size_t m, size_t j, const double* l10, double* t, V& re, V& im) {
    V old_re, old_im;
    LoadComplex(kTag, t + 2 * m, m, j, old_re, old_im);
    StoreComplex(kTag, t + 2 * m, m, j, re, im);
    re = hn::Sub(old_re, re);
    im = hn::Sub(old_im, im);
    Multiply(re, im, Shared(l10, j), Shared(l10, m + j));
    re = hn::Add(hn::LoadU(kTag, t + j), re);
    im = hn::Add(hn::LoadU(kTag, t + m + j), im);
  }

 private:
  static HWY_INLINE V Shared(const double* table, size_t j) {
    return kTargets == 1 ? hn::LoadU(kTag, table + j) : hn::Set(kTag, table[j / kTargets]);
  }

  static HWY_INLINE void StoreSplit(size_t half, size_t j, V a_re, V a_im, V b_re, V b_im,
                                    double* parts) {
    SplitInPlace(kTag, a_re, a_im, b_re, b_im, Shared(kRootsReal, half + j),
                 Shared(kRootsImaginary, half + j));
    StoreComplex(kTag, parts, half, j, a_re, a_im);
    StoreComplex(kTag, parts + 2 * half, half, j, b_re, b_im);
  }

  static HWY_INLINE void LoadMerged(size_t half, size_t j, const double* parts, V& a_re, V& a_im,
                                    V& b_re, V& b_im) {
    LoadComplex(kTag, parts, half, j, a_re, a_im);
    LoadComplex(kTag, parts + 2 * half, half, j, b_re, b_im);
    MergeInPlace(a_re, a_im, b_re, b_im, Shared(kRootsReal, half + j),
                 Shared(kRootsImaginary, half + j));
  }
};

}  // namespace nomen::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
