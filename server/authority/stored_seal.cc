#include "server/authority/stored_seal.h"

#include <string>
#include <utility>

#include "core/base/check.h"
#include "server/authority/vault.h"

namespace nomen::authority {

Result<StoredSeal> WrapUnder(const seal::Seal& seal, const SecretKey& storage_key, Random& random) {
  NOMEN_ASSIGN(Bytes wrapped, seal.Wrap(storage_key, random));
  return StoredSeal{seal.kind(), std::move(wrapped)};
}

Result<StoredSeal> SealOf(const store::AuthorityRow& row) {
  NOMEN_ASSIGN(const seal::Kind kind, seal::KindFromByte(row.seal_kind));
  return StoredSeal{kind, row.wrapped_storage_key};
}

Result<store::AuthorityRow> GetAuthority(store::Reader& reader) {
  NOMEN_ASSIGN(auto row, reader.FindAuthority());
  if (row) return *std::move(row);
  return Error(Code::kInvalidInput, "the store holds no authority",
               "check --store, or fill it with `nomend init` or `nomend restore`");
}

Result<StoredSeal> ReadSeal(store::Store& store) {
  store::AuthorityRow row;
  NOMEN_TRY(store.Read([&](store::Reader& reader) -> Status {
    NOMEN_ASSIGN(row, GetAuthority(reader));
    return {};
  }));
  return SealOf(row);
}

Status CheckStorageKey(const store::AuthorityRow& row, const SecretKey& storage_key) {
  if (Vault(storage_key).Open(kRootKeyBox, row.root_key_box).ok()) return {};
  return Error(Code::kInvalidInput, "the unsealed key does not open this authority's root key",
               "if the secret is this authority's, the store was altered: restore a backup");
}

Status ReplaceSeal(store::Store& store, const SecretKey& storage_key, const StoredSeal& from,
                   const StoredSeal& to, const Actor& by, Time now) {
  const Vault vault(storage_key);
  return store.Write([&](store::Transaction& transaction) -> Status {
    NOMEN_ASSIGN(store::AuthorityRow row, GetAuthority(transaction));
    if (row.wrapped_storage_key != from.wrapped) {
      return Error(Code::kFailed, "someone else has just changed the seal",
                   "try again with the new seal's secret");
    }
    NOMEN_TRY(CheckStorageKey(row, storage_key));
    row.seal_kind = static_cast<uint8_t>(to.kind);
    row.wrapped_storage_key = to.wrapped;
    NOMEN_TRY(transaction.Put(row));
    return AppendAudit(transaction, vault, store.Replica(), now,
                       ActRecord(Event::kResealed, by, {},
                                 {{"from", std::string(seal::KindName(from.kind))},
                                  {"to", std::string(seal::KindName(to.kind))}}));
  });
}

}  // namespace nomen::authority
