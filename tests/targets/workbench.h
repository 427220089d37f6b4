// Memory and seeded inputs for one run of a kernel.

#ifndef NOMEN_TESTS_TARGETS_WORKBENCH_H_
#define NOMEN_TESTS_TARGETS_WORKBENCH_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace nomen::test {

// Two benches are equal if all but their scratch memory is. That covers inputs, outputs and a
// margin after each, so a stray write counts as a difference too.
class Workbench {
 public:
  // Both give zeros, aligned for any vector.
  template <typename T>
  T* Compared(size_t count) {
    return Allocate<T>(compared_, count);
  }
  template <typename T>
  T* Scratch(size_t count) {
    return Allocate<T>(scratch_, count);
  }

  template <typename T>
  void Record(T value) {
    *Compared<T>(1) = value;
  }

  // Compared memory with uniform values, a few of which are then set to each bound.
  template <typename T = int32_t>
  T* Uniform(size_t count, int64_t lowest, int64_t highest) {
    T* values = Compared<T>(count);
    std::uniform_int_distribution<int64_t> distribution(lowest, highest);
    std::generate_n(values, count, [&] { return static_cast<T>(distribution(generator_)); });
    for (size_t i = 0; i < count / 16; ++i) {
      values[generator_() % count] = static_cast<T>(i % 2 == 0 ? lowest : highest);
    }
    return values;
  }

  // Compared memory with values between -size and size, which use every bit of their precision.
  double* Reals(size_t count, double size) {
    auto* values = Compared<double>(count);
    std::generate_n(values, count, [&] {
      return static_cast<double>(static_cast<int64_t>(generator_())) * 0x1p-63 * size;
    });
    return values;
  }

  bool operator==(const Workbench& other) const { return compared_ == other.compared_; }

 private:
  struct alignas(64) Line {
    std::array<unsigned char, 64> bytes;

    bool operator==(const Line&) const = default;
  };
  using Pool = std::vector<std::vector<Line>>;

  template <typename T>
  static T* Allocate(Pool& pool, size_t count) {
    return reinterpret_cast<T*>(pool.emplace_back(count * sizeof(T) / sizeof(Line) + 2).data());
  }

  std::mt19937_64 generator_{1};
  Pool compared_;
  Pool scratch_;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_TARGETS_WORKBENCH_H_
