// Names as a CA or an issuer states them.

#ifndef NOMEN_AUTHN_NAME_H_
#define NOMEN_AUTHN_NAME_H_

#include <optional>
#include <string_view>

#include "nomen/identity.h"

namespace nomen::authn {

bool EqualApartFromCase(std::string_view a, std::string_view b);

// Nothing unless `stated` is canonical apart from the case of ASCII letters. An issuer may hold two
// spellings to be two people, and Identity::Parse would fold one into the other's name.
std::optional<Identity> StatedName(std::string_view stated);

}  // namespace nomen::authn

#endif  // NOMEN_AUTHN_NAME_H_
