// Known answers from files.

#ifndef NOMEN_TESTS_SUPPORT_VECTORS_H_
#define NOMEN_TESTS_SUPPORT_VECTORS_H_

#include <optional>
#include <string>
#include <string_view>

#include "nomen/bytes.h"

namespace nomen::test {

// A file of the project's own, from tests/vectors.
std::string OwnVectors(std::string_view name);

// A file that others published, from $NOMEN_VECTORS or else ../shared/vectors. Where that folder
// is absent this gives nothing, and the test skips with kNoOutsideVectors.
std::optional<std::string> OutsideVectors(std::string_view name);

inline constexpr const char* kNoOutsideVectors =
    "the published test vectors are absent; see docs/testing.md";

// Ends the test unless `text` is hexadecimal.
Bytes Hex(std::string_view text);

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_VECTORS_H_
