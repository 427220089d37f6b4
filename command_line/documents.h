// What is written from a program's description, besides its help.

#ifndef NOMEN_COMMAND_LINE_DOCUMENTS_H_
#define NOMEN_COMMAND_LINE_DOCUMENTS_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "command_line/command.h"

namespace nomen::command_line {

// What each means, from 0 up.
inline constexpr auto kExitStatuses = std::to_array<std::string_view>(
    {"Done", "Any other failure, such as a full disk", "Wrong usage or unusable input",
     "Damaged, or not from whom it should be", "No key: not a recipient, refused or too early",
     "The authority is unreachable or cannot serve now"});

inline std::vector<std::string_view> Split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

// In the man macros of roff.
std::string ManualPage(const Program& program);

std::string BashCompletion(const Program& program);
std::string ZshCompletion(const Program& program);
std::string FishCompletion(const Program& program);

}  // namespace nomen::command_line

#endif  // NOMEN_COMMAND_LINE_DOCUMENTS_H_
