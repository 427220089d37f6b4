#include "tests/support/vectors.h"

#include <cstdlib>

#include "core/base/hex.h"
#include "tests/support/files.h"

namespace nomen::test {

std::string OwnVectors(std::string_view name) {
  return Contents(SourcePath("tests/vectors") / name);
}

std::optional<std::string> OutsideVectors(std::string_view name) {
  const char* chosen = std::getenv("NOMEN_VECTORS");
  const os::Path folder = chosen != nullptr ? chosen : SourcePath("../shared/vectors");
  if (!std::filesystem::is_directory(folder)) return std::nullopt;
  return Contents(folder / name);
}

Bytes Hex(std::string_view text) { return FromHex(text).value(); }

}  // namespace nomen::test
