// The names that one CA or issuer may speak for (docs/formats/enrolment.md).

#ifndef NOMEN_SERVER_AUTHN_PATTERNS_H_
#define NOMEN_SERVER_AUTHN_PATTERNS_H_

#include <string>
#include <utility>
#include <vector>

#include "nomen/identity.h"

namespace nomen::authn {

// Immutable.
class Patterns {
 public:
  // Fails with kInvalidInput for no pattern, and for one that could not mean what it seems to.
  static Result<Patterns> Parse(const std::vector<std::string>& patterns);

  bool Match(const Identity& identity) const;

 private:
  explicit Patterns(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {}

  std::vector<std::string> patterns_;
};

}  // namespace nomen::authn

#endif  // NOMEN_SERVER_AUTHN_PATTERNS_H_
