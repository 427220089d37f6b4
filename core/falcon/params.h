// The constants of Falcon, as in its round-3 specification.

#ifndef NOMEN_CORE_FALCON_PARAMS_H_
#define NOMEN_CORE_FALCON_PARAMS_H_

#include <cstddef>
#include <cstdint>

#include "core/trapdoor/params.h"

namespace nomen::falcon {

inline constexpr int32_t kQ = 12289;
inline constexpr unsigned kQBits = 14;
inline constexpr size_t kSaltSize = 40;

struct Params {
  TrapdoorParams lattice;
  uint8_t log_n;
  size_t signature_size;  // Padded, as we always write it.

  constexpr size_t n() const { return lattice.n; }
  constexpr size_t public_key_size() const { return 1 + n() * kQBits / 8; }
};

inline constexpr Params kFalcon512 = {
    .lattice = {.n = 512,
                .q = kQ,
                .sigma_fg = 4.053163803303075,
                .sigma = 165.7366171829776,
                .sigma_min = 1.2778336969128337,
                .gram_schmidt_bound = 16822,
                .norm_bound = 34034726,
                .small_bits = 6,
                .large_bits = 8},
    .log_n = 9,
    .signature_size = 666,
};

inline constexpr Params kFalcon1024 = {
    .lattice = {.n = 1024,
                .q = kQ,
                .sigma_fg = 2.8660196105754623,
                .sigma = 168.38857144654395,
                .sigma_min = 1.298280334344292,
                .gram_schmidt_bound = 16822,
                .norm_bound = 70265242,
                .small_bits = 5,
                .large_bits = 8},
    .log_n = 10,
    .signature_size = 1280,
};

}  // namespace nomen::falcon

#endif  // NOMEN_CORE_FALCON_PARAMS_H_
