#include <charconv>

#include "command_line/command.h"
#include "core/base/check.h"

namespace nomen::command_line {

const std::vector<std::string>& Arguments::All(std::string_view name) const {
  const auto found = values_.find(name);
  NOMEN_CHECK(found != values_.end());
  return found->second;
}

std::optional<std::string> Arguments::Find(std::string_view name) const {
  if (!Has(name)) return std::nullopt;
  return All(name).front();
}

std::string Arguments::Get(std::string_view name, std::string_view otherwise) const {
  return Find(name).value_or(std::string(otherwise));
}

Result<std::optional<uint32_t>> Arguments::Number(std::string_view name, uint32_t least,
                                                  uint32_t most) const {
  if (!Has(name)) return std::nullopt;
  const std::string& text = All(name).front();
  uint32_t number = 0;
  const char* end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, number);
  if (read.ptr == end && read.ec == std::errc() && number >= least && number <= most) return number;
  return Error(Code::kInvalidInput,
               std::string(name) + ": expected a whole number from " + std::to_string(least) +
                   (most == UINT32_MAX ? " up" : " to " + std::to_string(most)) + ", not '" + text +
                   "'");
}

Status Arguments::AtMostOneOf(const std::vector<std::string_view>& names) const {
  std::string_view first;
  for (const std::string_view name : names) {
    if (!Has(name)) continue;
    if (!first.empty()) {
      return Error(Code::kInvalidInput,
                   std::string(first) + " and " + std::string(name) + " cannot be used together");
    }
    first = name;
  }
  return {};
}

}  // namespace nomen::command_line
