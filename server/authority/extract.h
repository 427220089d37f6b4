// The keys that a request asks for, and the ledger's rows for them.

#ifndef NOMEN_SERVER_AUTHORITY_EXTRACT_H_
#define NOMEN_SERVER_AUTHORITY_EXTRACT_H_

#include <span>
#include <string_view>
#include <vector>

#include "core/trust/key_request.h"
#include "server/authority/edition.h"
#include "server/authority/vault.h"

namespace nomen::authority {

// Side by side with the names that they were made from, into which the rows point.
struct Extracted {
  std::vector<SecretBytes> keys;
  std::vector<store::LedgerRow> rows;
};

// Each name's generation must be serving. It uses one core, since other requests have the rest.
// Only a machine that miscalculates makes it fail.
Result<Extracted> Extract(const Edition& edition, std::span<const trust::KeyName> names,
                          const Vault& vault);

// Fails with kFailed, and names the key, unless each row has the digest that `source` gave for it.
Status CompareDigests(std::span<const trust::KeyName> names, std::span<const store::LedgerRow> rows,
                      std::span<const store::KeyDigest> expected, std::string_view source);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_EXTRACT_H_
