// Everything here is public, so it may divide and branch.

#include "core/fft/ntt.h"

#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "core/base/check.h"

namespace nomen {
namespace {

int64_t Power(int64_t base, int64_t exponent, int64_t q) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % q) {
    if (exponent % 2 == 1) result = result * base % q;
  }
  return result;
}

// Any root of x^n + 1 will do, since nothing in the NTT domain is ever stored or sent.
int64_t PrimitiveRoot(int64_t n, int64_t q) {
  for (int64_t base = 2;; ++base) {
    const int64_t root = Power(base, (q - 1) / (2 * n), q);
    if (Power(root, n, q) == q - 1) return root;
  }
}

// Takes 0 <= w < q.
simd::Factor FactorOf(int64_t w, int64_t q) {
  const int64_t quotient = ((w << 32) + q / 2) / q;
  if (w <= q / 2) return {static_cast<int32_t>(w), static_cast<int32_t>(quotient)};
  return {static_cast<int32_t>(w - q), static_cast<int32_t>(quotient - (int64_t{1} << 32))};
}

}  // namespace

const NttPlan& NttPlan::For(size_t n, int32_t q, const simd::Backend& backend) {
  struct Cache {
    std::mutex mutex;
    std::map<std::tuple<size_t, int32_t, const simd::Backend*>, std::unique_ptr<NttPlan>> plans;
  };
  static auto* const cache = new Cache;  // Never destroyed: other threads may outlive main.
  const std::lock_guard lock(cache->mutex);
  std::unique_ptr<NttPlan>& plan = cache->plans[{n, q, &backend}];
  if (plan == nullptr) plan.reset(new NttPlan(n, q, backend));
  return *plan;
}

NttPlan::NttPlan(size_t n, int32_t q, const simd::Backend& backend)
    : tables_{.n = n, .modulus = simd::Modulus(q), .forward = {}, .inverse = {}, .scale = {}} {
  const auto degree = static_cast<int64_t>(n);
  NOMEN_CHECK(std::has_single_bit(n) && n >= 512 && n <= simd::kMaxDegree);
  NOMEN_CHECK(q < 1 << 23 && q % (2 * degree) == 1);
  const int64_t root = PrimitiveRoot(degree, q);
  const int64_t scale = (int64_t{1} << 32) / degree % q;
  const simd::NttLayout layout = backend.integers.ntt_layout();

  // Entry k is the root to the power of k with its bits reversed. Within a layer, the inverse of
  // an entry is the negative of the one that mirrors it.
  forward_.by_block.resize(n);
  inverse_.by_block.resize(n);
  std::vector<int64_t> powers(n, 1);
  for (size_t blocks = 1, distance = n / 2; blocks < n; blocks *= 2, distance /= 2) {
    const int64_t step = Power(root, static_cast<int64_t>(distance), q);
    for (size_t block = 0; block < blocks; ++block) {
      const int64_t power = powers[blocks + block] = powers[block] * step % q;
      const simd::Factor factor = forward_.by_block[blocks + block] = FactorOf(power, q);
      inverse_.by_block[2 * blocks - 1 - block] =
          distance == layout.scaling_distance ? FactorOf((q - power) * scale % q, q)
                                              : simd::Factor{-factor.value, -factor.quotient};
    }
  }
  tables_.forward = forward_.Arrange(layout);
  tables_.inverse = inverse_.Arrange(layout);
  tables_.scale = FactorOf(scale, q);
}

simd::Twiddles NttPlan::Direction::Arrange(const simd::NttLayout& layout) {
  constexpr size_t kAlignment = 64;
  const size_t n = by_block.size();
  const size_t lanes = layout.lanes;
  const auto layers = static_cast<size_t>(std::countr_zero(lanes));
  lane_storage.resize(n * layers + 1 + kAlignment / sizeof(int32_t));
  void* start = lane_storage.data();
  size_t room = lane_storage.size() * sizeof(int32_t);
  auto* const by_lane = static_cast<int32_t*>(std::align(kAlignment, 1, start, room));

  int32_t* next = by_lane;
  for (size_t pair = 0; pair < n; pair += 2 * lanes) {
    for (size_t layer = 0; layer < layers; ++layer, next += 2 * lanes) {
      for (size_t lane = 0; lane < lanes; ++lane) {
        const size_t coefficient = pair + static_cast<size_t>(layout.first_operand[layer][lane]);
        const simd::Factor factor = by_block[(n + coefficient) >> (layers - layer)];
        next[lane] = factor.value;
        next[lanes + lane] = factor.quotient;
      }
    }
  }
  return {.by_block = by_block.data(), .by_lane = by_lane};
}

}  // namespace nomen
