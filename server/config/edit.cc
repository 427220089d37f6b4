#include "server/config/edit.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/check.h"
#include "core/base/text.h"

namespace nomen::config {
namespace {

std::vector<std::string> LinesOf(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.push_back(std::string(line) + "\n");
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

bool Sets(std::string_view line, std::string_view key) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  return line.substr(0, line.find_first_of(" \t=")) == key;
}

// The line in `lines` that sets the key, else the comment that shows how to.
auto Find(std::vector<std::string>& lines, const std::string& key) {
  const auto set = std::ranges::find_if(lines, [&](const auto& line) { return Sets(line, key); });
  if (set != lines.end()) return set;
  return std::ranges::find_if(
      lines, [&](const auto& line) { return line.starts_with("# " + key + " ="); });
}

}  // namespace

Status SaveStoreAndSeal(const os::Path& file, const Config& config) {
  struct stat found {};
  if (lstat(file.c_str(), &found) != 0) {
    if (errno != ENOENT) return os::SystemError("open", file);
    return os::ReplaceFile(file, AsBytes(FirstConfigText(config)), 0600);
  }
  NOMEN_ASSIGN(const Config before, LoadConfig(file));
  if (before.store == config.store && before.seal == config.seal) return {};
  if (!S_ISREG(found.st_mode)) return Error(Code::kFailed, file.string() + " is a link");

  NOMEN_ASSIGN(const SecretBytes saved, os::ReadFile(file, static_cast<size_t>(found.st_size)));
  NOMEN_ASSIGN(const Text text, Text::Decode(saved.Expose()));
  std::vector<std::string> lines = LinesOf(text.Expose());
  std::vector<std::string> was = LinesOf(FirstConfigText(before));
  std::vector<std::string> wanted = LinesOf(FirstConfigText(config));
  for (const char* key :
       {"store", "seal_key_file", "seal_passphrase_file", "seal_pkcs11_uri", "seal_pin_file"}) {
    const std::string& line = *Find(wanted, key);
    if (line == *Find(was, key)) continue;
    if (const auto place = Find(lines, key); place != lines.end()) {
      *place = line;
    } else {
      lines.insert(lines.begin(), line);
    }
  }

  std::string edited;
  for (const std::string& line : lines) edited += line;
  const Result<Config> after = ParseConfig(AsBytes(edited), file.string());
  if (!after.ok() || after->store != config.store || after->seal != config.seal) {
    return Error(Code::kFailed, file.string() + " is laid out in a way that only you can edit");
  }
  return os::ReplaceFile(file, AsBytes(edited), found.st_mode & 0777);
}

}  // namespace nomen::config
