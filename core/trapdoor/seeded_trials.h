// The sampler's trials, expanded from a seed.

#ifndef NOMEN_CORE_TRAPDOOR_SEEDED_TRIALS_H_
#define NOMEN_CORE_TRAPDOOR_SEEDED_TRIALS_H_

#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/simd/trials.h"
#include "core/symmetric/aes_ctr.h"

namespace nomen {

class SeededTrials final : public simd::Trials {
 public:
  SeededTrials(const SecretKey& seed, uint8_t stream) : stream_(seed.Expose(), stream) {}

  void ReadWords() override {
    stream_.Fill({reinterpret_cast<uint8_t*>(window.words), sizeof window.words});
  }

 private:
  AesCtr stream_;
};

}  // namespace nomen

#endif  // NOMEN_CORE_TRAPDOOR_SEEDED_TRIALS_H_
