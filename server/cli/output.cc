#include "server/cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/printable.h"
#include "os/file.h"

namespace nomen::daemon_cli {
namespace {

using Lines = std::vector<std::string>;

struct AsLines {
  Lines operator()(std::nullptr_t) const { return {}; }
  Lines operator()(bool value) const { return {value ? "yes" : "no"}; }
  Lines operator()(uint64_t value) const { return {std::to_string(value)}; }
  Lines operator()(const std::string& value) const { return {value}; }
  Lines operator()(const Lines& value) const { return value; }
  Lines operator()(const std::vector<uint64_t>& values) const {
    Lines lines;
    for (const uint64_t value : values) lines.push_back(std::to_string(value));
    return lines;
  }
};

}  // namespace

std::string JsonObject(const Members& members) {
  using Json = nlohmann::ordered_json;
  Json object = Json::object();
  for (const Member& member : members) {
    std::visit([&](const auto& value) { object[std::string(member.name)] = value; }, member.value);
  }
  // A path need not be UTF-8.
  return object.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string Table(const Members& members) {
  size_t width = 0;
  for (const Member& member : members) width = std::max(width, member.name.size());
  std::string table;
  for (const Member& member : members) {
    std::string name(member.name);
    std::ranges::replace(name, '_', ' ');
    name.resize(width + 2, ' ');
    for (const std::string& line : std::visit(AsLines(), member.value)) {
      table.append(name).append(Printable(line)).append("\n");
    }
  }
  return table;
}

Status PrintResult(Format format, std::string_view text, const Members& members) {
  const std::string result =
      format == Format::kJson ? JsonObject(members) + "\n" : std::string(text);
  return os::WriteFully(STDOUT_FILENO, "standard output", AsBytes(result));
}

void Remark(std::string_view line) {
  static_cast<void>(
      os::WriteFully(STDERR_FILENO, "standard error", AsBytes(Printable(line) + "\n")));
}

}  // namespace nomen::daemon_cli
