#include "server/config/duration.h"

#include <charconv>
#include <cstdint>
#include <string>
#include <utility>

namespace nomen::config {

Result<std::chrono::seconds> ParseDuration(std::string_view text) {
  using std::chrono::seconds;
  constexpr std::pair<char, seconds> kUnits[] = {{'d', std::chrono::days(1)},
                                                 {'h', std::chrono::hours(1)},
                                                 {'m', std::chrono::minutes(1)},
                                                 {'s', seconds(1)}};
  const char* next = text.data();
  const char* const end = next + text.size();
  seconds total(0);
  for (const auto& [letter, unit] : kUnits) {
    uint32_t count = 0;  // Four of these, in days, are far from overflowing the total.
    const auto [after, error] = std::from_chars(next, end, count);
    if (error != std::errc() || after == end || *after != letter) continue;
    total += int64_t{count} * unit;
    next = after + 1;
  }
  if (text.empty() || next != end) {
    return Error(Code::kInvalidInput,
                 "cannot read \"" + std::string(text) + "\" as a length of time",
                 "write a whole number and a unit, such as 90s, 15m, 72h or 30d");
  }
  return total;
}

}  // namespace nomen::config
