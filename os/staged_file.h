// A file that is written beside its target, and takes the target's place only when it is complete.
//
// Until then it has no name, so nothing is left however the process ends. Where the file system
// cannot do that, it has a hidden name, which is removed on failure and on every fatal signal that
// can be caught. A process has at most one at a time.

#ifndef NOMEN_OS_STAGED_FILE_H_
#define NOMEN_OS_STAGED_FILE_H_

#include <sys/types.h>

#include <memory>
#include <utility>

#include "nomen/result.h"
#include "os/file.h"

namespace nomen::os {

class StagedFile {
 public:
  // `target` is not a symbolic link.
  static Result<std::unique_ptr<StagedFile>> Create(const Path& target, mode_t mode);

  explicit StagedFile(Path target) : target_(std::move(target)) {}
  ~StagedFile();

  int descriptor() const { return file_.get(); }

  Status Commit();

 private:
  Status ChooseName();

  Path target_;
  Path temporary_;  // Empty while it has no name.
  Descriptor file_;
};

}  // namespace nomen::os

#endif  // NOMEN_OS_STAGED_FILE_H_
