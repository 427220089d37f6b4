// The strings that stand for a name on age's command line (docs/formats/age.md).

#ifndef NOMEN_CLIENT_AGE_PLUGIN_RECIPIENT_H_
#define NOMEN_CLIENT_AGE_PLUGIN_RECIPIENT_H_

#include <string>
#include <string_view>

#include "nomen/bundle.h"
#include "nomen/identity.h"
#include "nomen/result.h"

namespace nomen::age {

struct Recipient {
  Fingerprint authority;
  Identity identity;
  bool hidden = false;  // Files do not show the name.

  static Result<Recipient> Parse(std::string_view text);
  std::string text() const;
};

// The plugin's one identity, which `age -j nomen` stands for. It holds no key.
std::string IdentityText();

}  // namespace nomen::age

#endif  // NOMEN_CLIENT_AGE_PLUGIN_RECIPIENT_H_
