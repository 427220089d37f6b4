#include "core/base/check.h"

#include <cstdio>
#include <cstdlib>

namespace nomen {

void CheckFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "nomen: internal error at %s:%d: %s\n", file, line, condition);
  std::abort();
}

}  // namespace nomen
