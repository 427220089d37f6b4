// The input of the integer Gaussian sampler.
//
// The sampler proposes and then accepts or rejects. A proposal and the uniform number that judges
// it depend on neither centre nor width, so they are decoded in bulk, and a vector kernel can judge
// the next few at once. It still consumes them in order, up to the first that it accepts, so the
// result does not depend on how many it looked at.

#ifndef NOMEN_CORE_SIMD_TRIALS_H_
#define NOMEN_CORE_SIMD_TRIALS_H_

#include <cstddef>
#include <cstdint>

#include "core/base/secret.h"
#include "nomen/bytes.h"

namespace nomen::simd {

// Sixteen trials take five rows of sixteen little-endian words; trial i is column i. The low 26
// bits of rows 0 to 2 choose the magnitude, the top bit of row 2 is the sign, and rows 3 and 4 are
// the low and high halves of the uniform number.
inline constexpr size_t kTrialsPerGroup = 16;
inline constexpr size_t kWordsPerGroup = 5 * kTrialsPerGroup;

// The width of the Gaussian at one leaf of the tree.
struct Leaf {
  double steepness;  // log2(e) / 2 sigma^2.
  double excess;     // sigma / sigma_min, at least 1.
};

// A window on an endless stream of trials.
class Trials {
 public:
  // Kernels keep up to this many unused trials when they decode the next batch after them.
  static constexpr size_t kCarried = 8;
  static constexpr size_t kBatch = 8 * kTrialsPerGroup;
  static constexpr size_t kEnd = kCarried + kBatch;

  struct Window {
    alignas(64) uint32_t words[kBatch / kTrialsPerGroup * kWordsPerGroup];
    alignas(64) double proposal[kEnd];  // y, from -19 to 19.
    alignas(64) double relief[kEnd];    // (y+^2 - y+) log2(e) / 2S^2.
    alignas(64) double uniform[kEnd];   // In (0, 1].
  };

  Trials() = default;
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;
  virtual ~Trials() { Wipe(&window, sizeof window); }

  // Overwrites window.words with the next bytes of the stream.
  virtual void ReadWords() = 0;

  Window window;
  size_t next = kEnd;  // The first unused trial. It is public: it says only how many were rejected.
};

}  // namespace nomen::simd

#endif  // NOMEN_CORE_SIMD_TRIALS_H_
