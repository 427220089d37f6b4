// Base64 with no padding, as age has it. No branch or address depends on the data, which OpenSSL's
// tables do not promise.

#ifndef NOMEN_CLIENT_AGE_PLUGIN_BASE64_H_
#define NOMEN_CLIENT_AGE_PLUGIN_BASE64_H_

#include <optional>

#include "core/base/secret.h"

namespace nomen::age {

SecretBytes ToBase64(ByteView data);

// Nothing unless `text` is what ToBase64 gives for some data.
std::optional<SecretBytes> FromBase64(ByteView text);

}  // namespace nomen::age

#endif  // NOMEN_CLIENT_AGE_PLUGIN_BASE64_H_
