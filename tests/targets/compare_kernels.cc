// Compares every kernel of every back end that this processor has with the portable one, bit for
// bit, and prints a line for each back end, best first. It needs no files and no threads, so that
// it also runs under Bochs.
//
//   compare_kernels [--plant]   --plant compares one that is wrong in one bit, and so must fail

#include <bit>
#include <cstdio>
#include <string_view>

#include "core/simd/kernels.h"
#include "tests/targets/exercises.h"
#include "tests/targets/known_answers.h"

namespace nomen::test {
namespace {

constexpr size_t kDegrees[] = {512, 1024, 2048};

bool Agree(const Exercise& exercise, const simd::Backend& backend, size_t n) {
  Workbench expected;
  Workbench found;
  exercise.run(*simd::Available().back(), n, expected);
  exercise.run(backend, n, found);
  return found == expected;
}

bool ExercisesCanFail() {
  bool all = true;
  for (const Exercise& exercise : Exercises()) {
    if (!Agree(exercise, exercise.idled(), kDegrees[0])) continue;
    std::printf("the exercise of %s passes without it\n", exercise.kernel);
    all = false;
  }
  return all;
}

bool Compare(const simd::Backend& backend) {
  bool same = true;
  for (const Exercise& exercise : Exercises()) {
    for (const size_t n : kDegrees) {
      if (Agree(exercise, backend, n)) continue;
      std::printf("%s: %s differs at degree %zu\n", backend.name, exercise.kernel, n);
      same = false;
    }
  }
  if (!same) return false;
  if (const Status known = CheckKnownAnswers(backend); !known.ok()) {
    std::printf("%s: %s\n", backend.name, known.error().message.c_str());
    return false;
  }
  std::printf("%s, %zu bits: %zu kernels and the known answers are identical\n", backend.name,
              32 * backend.integers.ntt_layout().lanes, Exercises().size());
  return true;
}

// The best back end, with the lowest bit of one sampled value flipped.
const simd::Backend& Planted() {
  static const simd::Backend& best = *simd::Available().front();
  static simd::FloatKernels floats = best.floats;
  floats.sample_tree = [](const simd::Tree& tree, double* c, double* scratch,
                          simd::SamplerRun& run) {
    best.floats.sample_tree(tree, c, scratch, run);
    c[tree.n] = std::bit_cast<double>(std::bit_cast<uint64_t>(c[tree.n]) ^ 1);
  };
  static const simd::Backend planted = {"planted", best.integers, floats};
  return planted;
}

bool CompareAll() {
  bool passed = ExercisesCanFail();
  for (const simd::Backend* backend : simd::Available()) passed = Compare(*backend) && passed;
  return passed;
}

}  // namespace
}  // namespace nomen::test

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a crash loses no line.
  if (argc == 1) return nomen::test::CompareAll() ? 0 : 1;
  if (argc == 2 && argv[1] == std::string_view("--plant")) {
    return nomen::test::Compare(nomen::test::Planted()) ? 0 : 1;
  }
  std::fputs("usage: compare_kernels [--plant]\n", stderr);
  return 2;
}
