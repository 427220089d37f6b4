// Fast Fourier sampling for a group of targets. Large nodes fill vectors from one target, and take
// each in turn. Small ones put the targets across the lanes, so that the samplers of the whole
// group, which alone would wait on their own results, overlap.

// Highway includes this file once for each target.
#if defined(NOMEN_CORE_SIMD_VECTOR_GROUP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NOMEN_CORE_SIMD_VECTOR_GROUP_INL_H_
#undef NOMEN_CORE_SIMD_VECTOR_GROUP_INL_H_
#else
#define NOMEN_CORE_SIMD_VECTOR_GROUP_INL_H_
#endif

#include "core/simd/vector/gaussian-inl.h"
#include "core/simd/vector/node-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nomen::simd::HWY_NAMESPACE {

class GroupWalk {
 public:
  GroupWalk(const Tree& tree, SamplerRun* runs) : tree_(tree), runs_(runs) {
    for (size_t i = 0; i < kSamplers; ++i)
      streams_[i] = runs[i % kGroupSize].streams[i / kGroupSize];
  }
  GroupWalk(const GroupWalk&) = delete;
  GroupWalk& operator=(const GroupWalk&) = delete;
  ~GroupWalk() { Wipe(&work_, sizeof work_); }

  // Replaces each target's (t0, t1), of m values each, by (z0, z1).
  void Node(size_t m, const double* level, size_t position, double* const* t,
            double* const* parts) {
    if (m == kAcrossFrom) return EnterLanes(level, position, t);
    using Steps = NodeSteps<kAcrossFrom, 1>;
    double* rest[kGroupSize];
    for (size_t i = 0; i < kGroupSize; ++i) {
      Steps::Begin(m, t[i], parts[i]);
      rest[i] = parts[i] + 2 * m;
    }
    Node(m / 2, level + tree_.n, 2 * position + 1, parts, rest);
    for (size_t i = 0; i < kGroupSize; ++i)
      Steps::Turn(m, level + 2 * m * position, t[i], parts[i]);
    Node(m / 2, level + tree_.n, 2 * position, parts, rest);
    for (size_t i = 0; i < kGroupSize; ++i) Steps::End(m, t[i], parts[i]);
  }

 private:
  // The size of the largest node that has targets across lanes.
  static constexpr size_t kAcrossFrom = 32;
  // The real parts of the group, then its imaginary parts.
  static constexpr size_t kSamplers = 2 * kGroupSize;

  using Across = NodeSteps<kGroupSize, kGroupSize>;

  void EnterLanes(const double* level, size_t position, double* const* t) {
    constexpr size_t kDoubles = 4 * kAcrossFrom;
    constexpr RealTagUpTo<kGroupSize> kTag;
    static_assert(kGroupSize == 4);
    hn::Vec<RealTagUpTo<kGroupSize>> a, b, c, d;
    for (size_t j = 0; j < kDoubles; j += hn::Lanes(kTag)) {
      hn::StoreInterleaved4(hn::LoadU(kTag, t[0] + j), hn::LoadU(kTag, t[1] + j),
                            hn::LoadU(kTag, t[2] + j), hn::LoadU(kTag, t[3] + j), kTag,
                            work_.lanes + kGroupSize * j);
    }
    LaneNode<kAcrossFrom>(level, position, work_.lanes);
    for (size_t j = 0; j < kDoubles; j += hn::Lanes(kTag)) {
      hn::LoadInterleaved4(kTag, work_.lanes + kGroupSize * j, a, b, c, d);
      hn::StoreU(a, kTag, t[0] + j);
      hn::StoreU(b, kTag, t[1] + j);
      hn::StoreU(c, kTag, t[2] + j);
      hn::StoreU(d, kTag, t[3] + j);
    }
  }

  // The room for its children follows `t`.
  template <size_t kM>
  HWY_NOINLINE void LaneNode(const double* level, size_t position, double* t) {
    constexpr size_t kCount = kGroupSize * kM;
    const double* l10 = level + 2 * kM * position;
    double* parts = t + 4 * kCount;
    if constexpr (kM > 1) {
      Across::Begin(kCount, t, parts);
      LaneNode<kM / 2>(level + tree_.n, 2 * position + 1, parts);
      Across::Turn(kCount, l10, t, parts);
      LaneNode<kM / 2>(level + tree_.n, 2 * position, parts);
      Across::End(kCount, t, parts);
    } else {
      Sample(tree_.leaves[2 * position + 1], t + kSamplers, parts);
      for (size_t j = 0; j < kGroupSize; j += hn::Lanes(Across::kTag)) {
        Across::V re, im;
        LoadComplex(Across::kTag, parts, kGroupSize, j, re, im);
        Across::Recentre(kGroupSize, j, l10, t, re, im);
        StoreComplex(Across::kTag, parts, kGroupSize, j, re, im);
      }
      Sample(tree_.leaves[2 * position], parts, t);
    }
  }

  // Each loop takes every sampler through one short stage, so that the processor sees several at
  // once.
  HWY_NOINLINE void Sample(const Leaf& leaf, const double* centres, double* samples) {
    for (size_t i = 0; i < kGroupSize; ++i) {
      Record({centres[i], centres[kGroupSize + i]}, runs_[i]);
    }
    for (size_t i = 0; i < kSamplers; i += hn::Lanes(Across::kTag)) {
      const Across::V centre = hn::LoadU(Across::kTag, centres + i);
      const Across::V nearest = RoundToEven(Across::kTag, centre);
      hn::StoreU(nearest, Across::kTag, work_.nearest + i);
      hn::StoreU(hn::Sub(centre, nearest), Across::kTag, work_.offsets + i);
    }
    for (size_t i = 0; i < kSamplers; ++i) {
      KeepAVectorReady(*streams_[i]);
      Reals bar, fraction;
      Weigh(leaf, hn::Set(kReals, work_.offsets[i]), *streams_[i], bar, fraction);
      hn::StoreU(bar, kReals, work_.bars[i]);
      hn::StoreU(fraction, kReals, work_.fractions[i]);
    }
    intptr_t accepted[kSamplers];
    for (size_t i = 0; i < kSamplers; ++i) {
      accepted[i] = Judge(hn::LoadU(kReals, work_.bars[i]), hn::LoadU(kReals, work_.fractions[i]));
    }
    for (size_t i = 0; i < kSamplers; ++i) {
      samples[i] = work_.nearest[i] +
                   Take(accepted[i], leaf, hn::Set(kReals, work_.offsets[i]), *streams_[i]);
    }
  }

  struct {
    alignas(64) double lanes[8 * kGroupSize * kAcrossFrom];
    double nearest[kSamplers];
    double offsets[kSamplers];
    double bars[kSamplers][Trials::kCarried];
    double fractions[kSamplers][Trials::kCarried];
  } work_;
  const Tree tree_;
  SamplerRun* runs_;
  Trials* streams_[kSamplers];
};

inline void SampleTrees(const Tree& tree, double* const* c, double* const* scratch,
                        SamplerRun* runs) {
  GroupWalk(tree, runs).Node(tree.n / 2, tree.nodes, 0, c, scratch);
}

}  // namespace nomen::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
