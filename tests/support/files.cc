#include "tests/support/files.h"

#include <cstdlib>
#include <stdexcept>

#include "tests/support/results.h"

namespace nomen::test {

ScratchDirectory::ScratchDirectory() {
  std::string pattern = (std::filesystem::temp_directory_path() / "nomen-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Contents(const os::Path& path) {
  constexpr size_t kLimit = size_t{1} << 30;
  return std::string(AsText(Must(os::ReadFile(path, kLimit)).Expose()));
}

void Save(const os::Path& path, std::string_view contents) {
  Must(os::ReplaceFile(path, AsBytes(contents), 0600));
}

os::Path SourcePath(const os::Path& relative) { return NOMEN_SOURCE_DIR / relative; }

}  // namespace nomen::test
