#include "seal/seal.h"

#include <string>

namespace nomen::seal {

std::string_view KindName(Kind kind) {
  switch (kind) {
    case Kind::kKeyFile:
      return "key-file";
  }
  return "unknown";
}

Result<Kind> ParseKind(std::string_view name) {
  if (name == KindName(Kind::kKeyFile)) return Kind::kKeyFile;
  return Error(Code::kInvalidInput, "there is no seal named '" + std::string(name) + "'",
               "the only kind is key-file");
}

}  // namespace nomen::seal
