// Scratch files for tests.

#ifndef NOMEN_TESTS_SUPPORT_FILES_H_
#define NOMEN_TESTS_SUPPORT_FILES_H_

#include <string>
#include <string_view>

#include "os/file.h"

namespace nomen::test {

// A new empty directory, removed with all that it holds.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const os::Path& path() const { return path_; }
  os::Path operator/(const os::Path& name) const { return path_ / name; }

 private:
  os::Path path_;
};

// These end the test on failure.
std::string Contents(const os::Path& path);
void Save(const os::Path& path, std::string_view contents);

// A file of this repository, by its path from the top.
os::Path SourcePath(const os::Path& relative);

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_FILES_H_
