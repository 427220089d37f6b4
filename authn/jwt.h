// A signed token in the compact form of RFC 7515, taken apart but not verified.

#ifndef NOMEN_AUTHN_JWT_H_
#define NOMEN_AUTHN_JWT_H_

#include <string_view>

#include "authn/json.h"
#include "nomen/result.h"

namespace nomen::authn {

// The views are into the token.
struct Jwt {
  // Fails with kInvalidInput, and repeats none of it.
  static Result<Jwt> Parse(std::string_view token);

  Json header;
  Json claims;
  std::string_view signed_part;  // The next two, and the dot between them.
  std::string_view encoded_header;
  std::string_view encoded_claims;
  std::string_view encoded_signature;
};

}  // namespace nomen::authn

#endif  // NOMEN_AUTHN_JWT_H_
