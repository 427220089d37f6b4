#include "seal/location.h"

#include <unistd.h>

#include <cstdlib>

namespace nomen::seal {

os::Path Locate(const os::Path& file, const os::Path& directory) {
  if (file.empty() || file.is_absolute()) return file;
  const char* credentials = std::getenv("CREDENTIALS_DIRECTORY");
  if (credentials != nullptr && os::Path(credentials).is_absolute()) {
    os::Path credential = credentials / file;
    if (access(credential.c_str(), F_OK) == 0) return credential;
  }
  return directory / file;
}

}  // namespace nomen::seal
