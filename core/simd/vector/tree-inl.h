// Fast Fourier sampling for one target. Nodes of eight values or more use vectors. Smaller ones
// are bound by latency, not throughput, so they keep scalars in registers.

// Highway includes this file once for each target.
#if defined(NOMEN_CORE_SIMD_VECTOR_TREE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NOMEN_CORE_SIMD_VECTOR_TREE_INL_H_
#undef NOMEN_CORE_SIMD_VECTOR_TREE_INL_H_
#else
#define NOMEN_CORE_SIMD_VECTOR_TREE_INL_H_
#endif

#include <array>

#include "core/simd/vector/gaussian-inl.h"
#include "core/simd/vector/node-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nomen::simd::HWY_NAMESPACE {

class Walk {
 public:
  Walk(const Tree& tree, SamplerRun& run) : tree_(tree), run_(run) {}

  // Replaces (t0, t1), of m values each, by (z0, z1).
  void Node(size_t m, const double* level, size_t position, double* t, double* scratch) {
    if (m == 4) return SmallNodeInMemory(level, position, t);
    if (m == 8) return LargeNode<4>(m, level, position, t, scratch);
    LargeNode<8>(m, level, position, t, scratch);
  }

 private:
  template <size_t kM>
  using Values = std::array<Complex, kM>;

  template <size_t kMostLanes>
  HWY_INLINE void LargeNode(size_t m, const double* level, size_t position, double* t,
                            double* parts) {
    using Steps = NodeSteps<kMostLanes, 1>;
    Steps::Begin(m, t, parts);
    Node(m / 2, level + tree_.n, 2 * position + 1, parts, parts + 2 * m);
    Steps::Turn(m, level + 2 * m * position, t, parts);
    Node(m / 2, level + tree_.n, 2 * position, parts, parts + 2 * m);
    Steps::End(m, t, parts);
  }

  HWY_NOINLINE void SmallNodeInMemory(const double* level, size_t position, double* t) {
    Values<4> t0;
    Values<4> t1;
    for (size_t j = 0; j < 4; ++j) {
      t0[j] = Get(t, 4, j);
      t1[j] = Get(t + 8, 4, j);
    }
    SmallNode<4>(level, position, t0, t1);
    for (size_t j = 0; j < 4; ++j) {
      Put(t, 4, j, t0[j]);
      Put(t + 8, 4, j, t1[j]);
    }
  }

  template <size_t kM>
  HWY_INLINE void SmallNode(const double* level, size_t position, Values<kM>& t0, Values<kM>& t1) {
    const Values<kM> z1 = SmallChild<kM>(level, 2 * position + 1, t1);
    for (size_t j = 0; j < kM; ++j) {
      t0[j] = t0[j] + (t1[j] - z1[j]) * Get(level + 2 * kM * position, kM, j);
    }
    t1 = z1;
    t0 = SmallChild<kM>(level, 2 * position, t0);
  }

  template <size_t kM>
  HWY_INLINE Values<kM> SmallChild(const double* level, size_t child, const Values<kM>& t) {
    if constexpr (kM == 1) {
      return {SampleComplex(tree_.leaves[child], t[0], run_)};
    } else {
      constexpr size_t kHalf = kM / 2;
      Values<kHalf> even;
      Values<kHalf> odd;
      for (size_t j = 0; j < kHalf; ++j) {
        const ComplexPair split = Split(t[j], t[kHalf + j], Root(kHalf, j));
        even[j] = split.first;
        odd[j] = split.second;
      }
      SmallNode<kHalf>(level + tree_.n, child, even, odd);
      Values<kM> z;
      for (size_t j = 0; j < kHalf; ++j) {
        const ComplexPair merged = Merge(even[j], odd[j], Root(kHalf, j));
        z[j] = merged.first;
        z[kHalf + j] = merged.second;
      }
      return z;
    }
  }

  const Tree tree_;
  SamplerRun& run_;
};

inline void SampleTree(const Tree& tree, double* c, double* scratch, SamplerRun& run) {
  Walk(tree, run).Node(tree.n / 2, tree.nodes, 0, c, scratch);
}

}  // namespace nomen::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
