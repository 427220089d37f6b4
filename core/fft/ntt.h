// The twiddle factors of the negacyclic number-theoretic transform, laid out for one back end.

#ifndef NOMEN_CORE_FFT_NTT_H_
#define NOMEN_CORE_FFT_NTT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/simd/kernels.h"

namespace nomen {

class NttPlan {
 public:
  // Made on first use and kept. q is a prime below 2^23 that is 1 modulo 2n.
  static const NttPlan& For(size_t n, int32_t q, const simd::Backend& backend);

  NttPlan(const NttPlan&) = delete;
  NttPlan& operator=(const NttPlan&) = delete;

  const simd::NttTables& tables() const { return tables_; }

 private:
  struct Direction {
    std::vector<simd::Factor> by_block;
    std::vector<int32_t> lane_storage;

    // Fills lane_storage from by_block.
    simd::Twiddles Arrange(const simd::NttLayout& layout);
  };

  NttPlan(size_t n, int32_t q, const simd::Backend& backend);

  Direction forward_;
  Direction inverse_;
  simd::NttTables tables_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_FFT_NTT_H_
