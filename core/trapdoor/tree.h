// The LDL tree of a basis (Ducas and Prest, "Fast Fourier Orthogonalization"): its Gram-Schmidt
// orthogonalisation in n log n numbers.

#ifndef NOMEN_CORE_TRAPDOOR_TREE_H_
#define NOMEN_CORE_TRAPDOOR_TREE_H_

#include <bit>
#include <cstddef>
#include <span>

#include "core/simd/kernels.h"
#include "core/trapdoor/basis.h"
#include "core/trapdoor/params.h"

namespace nomen {

// Holds everything inline, so that Locked covers it. Its owner wipes it.
class LdlTree {
 public:
  // False unless every Gram-Schmidt norm gives a width that the sampler can serve.
  [[nodiscard]] bool Build(const TrapdoorParams& params, const Basis& basis,
                           const simd::Backend& backend);

  simd::Tree view() const { return {.n = n_, .nodes = nodes_, .leaves = leaves_}; }
  std::span<const double> nodes() const { return {nodes_, n_ * Depth(n_)}; }
  std::span<const simd::Leaf> leaves() const { return {leaves_, n_}; }

 private:
  static constexpr size_t Depth(size_t n) { return static_cast<size_t>(std::countr_zero(n)); }

  alignas(64) double nodes_[simd::kMaxDegree * std::countr_zero(simd::kMaxDegree)];
  simd::Leaf leaves_[simd::kMaxDegree];
  size_t n_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_TRAPDOOR_TREE_H_
