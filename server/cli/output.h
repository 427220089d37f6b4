// What nomend prints: results on standard output, and all else on standard error.

#ifndef NOMEN_SERVER_CLI_OUTPUT_H_
#define NOMEN_SERVER_CLI_OUTPUT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "nomen/result.h"

namespace nomen::daemon_cli {

enum class Format { kText, kJson };

struct Member {
  std::string_view name;
  std::variant<std::nullptr_t, bool, uint64_t, std::string, std::vector<std::string>,
               std::vector<uint64_t>>
      value;
};
using Members = std::vector<Member>;

// One line of ASCII, with the members in this order and no line ending.
std::string JsonObject(const Members& members);

// A line for each member that has a value, and for each item of a list.
std::string Table(const Members& members);

// Prints `text` or, as JSON, `members`.
Status PrintResult(Format format, std::string_view text, const Members& members);

// One line on standard error.
void Remark(std::string_view line);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_OUTPUT_H_
