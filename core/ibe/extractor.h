// Extraction algorithm 1, from a label to a checked key.

#ifndef NOMEN_CORE_IBE_EXTRACTOR_H_
#define NOMEN_CORE_IBE_EXTRACTOR_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/codec.h"
#include "core/base/locked.h"
#include "core/ibe/kem.h"
#include "core/trapdoor/trapdoor.h"

namespace nomen::ibe {

// What a canary keeps of an extraction. A change of rounding would alter about one key in 2^37, so
// the keys alone would hide it; it shows in the centres at once.
struct Trace {
  uint32_t attempts_to_refuse = 0;
  Encoder record;
};

template <typename T>
ByteView BitsOf(std::span<T> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

enum class Grouping { kSingly, kTogether };

class Extractor {
 public:
  Extractor(Trapdoor trapdoor, MasterPublicKey public_key, const SecretKey& extraction_key)
      : trapdoor_(std::move(trapdoor)),
        public_key_(std::move(public_key)),
        extraction_key_(MakeLocked<SecretKey>(extraction_key)) {}

  const Trapdoor& trapdoor() const { return trapdoor_; }
  const MasterPublicKey& public_key() const { return public_key_; }
  const SecretKey& extraction_key() const { return *extraction_key_; }

  // Fills a key, and a trace if there are any, for each label. kTogether takes simd::kGroupSize.
  Status Extract(Grouping grouping, std::span<const Label> labels, std::span<SecretBytes> keys,
                 std::span<Trace> traces = {}) const;

 private:
  struct Attempt;

  SecretKey Seed(const Attempt& attempt) const;
  void Sample(Attempt& attempt) const;

  // Checks a sampled attempt, and makes more until one passes. Fails if a refusal does not repeat.
  Status Finish(Attempt& attempt, SecretBytes& key) const;

  Trapdoor trapdoor_;
  MasterPublicKey public_key_;
  Locked<SecretKey> extraction_key_;
};

}  // namespace nomen::ibe

#endif  // NOMEN_CORE_IBE_EXTRACTOR_H_
