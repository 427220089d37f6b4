// Encrypts to names, with nothing but their authority's bundle and no network.

#ifndef NOMEN_ENCRYPT_H_
#define NOMEN_ENCRYPT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nomen/bundle.h"
#include "nomen/identity.h"
#include "nomen/result.h"
#include "nomen/stream.h"

namespace nomen {

struct EncryptOptions {
  // Where the bundle lists domains, an address outside them is taken for a typing error unless its
  // domain is here.
  std::vector<std::string> allowed_domains = {};
  // A serving generation other than the newest, for recipients that hold only its keys.
  std::optional<uint32_t> generation = {};
};

// Writes a message that each of `recipients` can open with its key for the present period. A name
// that is given twice counts once. Memory does not grow with the plaintext. Thread-safe.
//
// Fails with kInvalidInput, before it reads or writes, for no recipients or more than 4,096, an
// address outside the domains, a generation that is not serving, or a system clock that is set
// before the generation began. After any other failure, discard what `message` was given.
Status Encrypt(const Bundle& bundle, std::span<const Identity> recipients, Source& plaintext,
               Sink& message, const EncryptOptions& options = {});

}  // namespace nomen

#endif  // NOMEN_ENCRYPT_H_
