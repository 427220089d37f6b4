// The one thing that Nomen asks of a PKCS#11 token.

#ifndef NOMEN_SEAL_TOKEN_H_
#define NOMEN_SEAL_TOKEN_H_

#include <string>

#include "core/base/secret.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::seal {

enum class IfNoKey { kFail, kGenerate };

// HMAC-SHA-256 of `message` under the key that `uri` names. It logs in once, and only if exactly
// one token fits, so a wrong PIN uses up one try. Thread-safe.
Result<SecretKey> MacOnToken(const std::string& uri, const SecretBytes& pin, ByteView message,
                             IfNoKey if_no_key);

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_TOKEN_H_
