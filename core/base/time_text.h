// Dates and lengths of time as people write them. Both fail with kInvalidInput.

#ifndef NOMEN_CORE_BASE_TIME_TEXT_H_
#define NOMEN_CORE_BASE_TIME_TEXT_H_

#include <chrono>
#include <string_view>

#include "nomen/result.h"

namespace nomen {

// Whole numbers, each with a unit of d, h, m or s, the larger units first: "72h", "1h30m".
Result<std::chrono::seconds> ParseDuration(std::string_view text);

// "2027-01-31", which starts at midnight UTC, or a time with its zone: "2027-01-31T09:00:00Z",
// "2027-01-31 09:00+01:00". The result is in the years 1970 to 9999.
Result<std::chrono::sys_seconds> ParseTime(std::string_view text);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_TIME_TEXT_H_
