// The seal of the authority in a store (docs/formats/seals.md).

#ifndef NOMEN_SERVER_AUTHORITY_STORED_SEAL_H_
#define NOMEN_SERVER_AUTHORITY_STORED_SEAL_H_

#include "seal/seal.h"
#include "server/authority/audit.h"
#include "server/store/store.h"

namespace nomen::authority {

// It is no secret.
struct StoredSeal {
  seal::Kind kind;
  Bytes wrapped;

  bool operator==(const StoredSeal&) const = default;
};

Result<StoredSeal> WrapUnder(const seal::Seal& seal, const SecretKey& storage_key, Random& random);
Result<StoredSeal> SealOf(const store::AuthorityRow& row);

// These fail with kInvalidInput if the store holds no authority.
Result<store::AuthorityRow> GetAuthority(store::Reader& reader);
Result<StoredSeal> ReadSeal(store::Store& store);

// Fails with kInvalidInput unless it is the key to that authority's secrets.
Status CheckStorageKey(const store::AuthorityRow& row, const SecretKey& storage_key);

// One transaction, which fails unless the seal is still `from`. Scrub the store afterwards.
Status ReplaceSeal(store::Store& store, const SecretKey& storage_key, const StoredSeal& from,
                   const StoredSeal& to, const Actor& by, Time now);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_STORED_SEAL_H_
