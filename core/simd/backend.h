// Run-time choice among the sets of kernels. Every set gives the same results.

#ifndef NOMEN_CORE_SIMD_BACKEND_H_
#define NOMEN_CORE_SIMD_BACKEND_H_

#include <span>
#include <string_view>

namespace nomen::simd {

struct Backend;  // Defined in kernels.h; most code only passes one on.

// The one that the product uses: see nomen::SimdTarget.
const Backend& Active();

// Those that this processor can run, best first. The last is the portable one.
std::span<const Backend* const> Available();

std::string_view NameOf(const Backend& backend);

}  // namespace nomen::simd

#endif  // NOMEN_CORE_SIMD_BACKEND_H_
