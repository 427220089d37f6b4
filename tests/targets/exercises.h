// A way to run each entry of core/simd/kernels.h, on inputs that reach its bounds.

#ifndef NOMEN_TESTS_TARGETS_EXERCISES_H_
#define NOMEN_TESTS_TARGETS_EXERCISES_H_

#include <cstddef>
#include <span>

#include "core/simd/kernels.h"
#include "tests/targets/workbench.h"

namespace nomen::test {

struct Exercise {
  const char* kernel;
  // Every correct back end leaves a new bench in the same state.
  void (*run)(const simd::Backend& backend, size_t n, Workbench& bench);
  // The portable back end, except that this kernel does nothing. `run` must show that.
  const simd::Backend& (*idled)();
};

std::span<const Exercise> Exercises();

}  // namespace nomen::test

#endif  // NOMEN_TESTS_TARGETS_EXERCISES_H_
