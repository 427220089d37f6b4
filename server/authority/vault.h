// Everything that is done with the storage key (docs/formats/state.md): it hides the secrets in
// the store, and makes the rows there unforgeable.

#ifndef NOMEN_SERVER_AUTHORITY_VAULT_H_
#define NOMEN_SERVER_AUTHORITY_VAULT_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/ct.h"
#include "core/base/locked.h"
#include "core/base/secret.h"
#include "core/ibe/kem.h"
#include "core/symmetric/random.h"
#include "nomen/bundle.h"
#include "server/store/tables.h"

namespace nomen::authority {

// The names of the boxes. A generation's hold the fingerprint, so that a bundle signed by another
// root key cannot be planted in front of them.
inline constexpr std::string_view kRootKeyBox = "root key";
inline constexpr std::string_view kTlsKeyBox = "tls key";
std::string MasterKeyBox(const Fingerprint& fingerprint, uint32_t generation);
std::string EndorsementKeyBox(const Fingerprint& fingerprint, uint32_t generation);
std::string InviteBox(uint64_t number);

// Immutable. Its keys are in locked memory.
class Vault {
 public:
  explicit Vault(const SecretKey& storage_key);

  Result<Bytes> Close(std::string_view name, ByteView secret, Random& random) const;
  // Fails with kFailed.
  Result<SecretBytes> Open(std::string_view name, ByteView box) const;

  // Each covers every field of the row but `mac`.
  template <store::Replaceable Row>
  Digest MacOf(const Row& row) const {
    return RowMac(store::Layout<Row>::kTable.name, store::ValuesOf(row));
  }
  Digest MacOf(const store::AuditRow& row, const Digest& previous) const;

  template <typename Row>
  Row WithMac(Row row) const {
    row.mac = MacOf(row);
    return row;
  }

  // Whether this authority wrote the row at some time. It need not be the latest.
  template <store::Replaceable Row>
  bool IsAuthentic(const Row& row) const {
    return ct::Equal(row.mac, MacOf(row));
  }

  // It is keyed, so that the ledger tells its readers nothing about a key.
  store::KeyDigest DigestOf(const ibe::Label& label, const SecretBytes& user_key) const;

 private:
  struct Keys {
    SecretKey boxes;
    SecretKey rows;
    SecretKey ledger;
    SecretKey audit;
  };

  Digest RowMac(std::string_view table, store::Values row) const;

  Locked<Keys> keys_;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_VAULT_H_
