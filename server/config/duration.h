// Lengths of time as operators write them.

#ifndef NOMEN_SERVER_CONFIG_DURATION_H_
#define NOMEN_SERVER_CONFIG_DURATION_H_

#include <chrono>
#include <string_view>

#include "nomen/result.h"

namespace nomen::config {

// Whole numbers, each with a unit of d, h, m or s, the larger units first: "72h", "1h30m". Fails
// with kInvalidInput.
Result<std::chrono::seconds> ParseDuration(std::string_view text);

}  // namespace nomen::config

#endif  // NOMEN_SERVER_CONFIG_DURATION_H_
