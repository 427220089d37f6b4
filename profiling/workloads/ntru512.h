// The identity KEM at n = 512, only to set beside published timings. It is far too weak to use,
// and no format can name it. The constants follow the formulas of scripts/parameters.py.

#ifndef NOMEN_PROFILING_WORKLOADS_NTRU512_H_
#define NOMEN_PROFILING_WORKLOADS_NTRU512_H_

#include "core/ibe/params.h"

namespace nomen::profiling {

inline constexpr ibe::Params kNtru512 = {
    .set = ParameterSet{0},
    .lattice = {.n = 512,
                .q = ibe::kQ,
                .sigma_fg = 105.84459805212737,
                .sigma = 4351.2643173653603,
                .sigma_min = 1.2846854012398463,
                .gram_schmidt_bound = 11471952,
                .norm_bound = 23459365276,
                .small_bits = 10,
                .large_bits = 14},
    .eta = 3,
    .v_bits = 5,
    .signatures = falcon::kFalcon512,
};

}  // namespace nomen::profiling

#endif  // NOMEN_PROFILING_WORKLOADS_NTRU512_H_
