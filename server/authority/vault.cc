#include "server/authority/vault.h"

#include <algorithm>

#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/symmetric/hash.h"
#include "seal/box.h"

namespace nomen::authority {
namespace {

// Every string has a 32-bit length, since a tampered row may hold one of any size.
class RowEncoder {
 public:
  template <typename... Fields>
  explicit RowEncoder(const Fields&... fields) {
    (Add(fields), ...);
  }

  ByteView view() const { return out_.view(); }

 private:
  void Add(uint64_t number) { out_.U64(number); }
  void Add(Time time) { out_.U64(static_cast<uint64_t>(time.time_since_epoch().count())); }
  void Add(ByteView bytes) { out_.Bytes32(bytes); }
  void Add(std::string_view text) { out_.Bytes32(AsBytes(text)); }

  Encoder out_;
};

SecretKey Subkey(const SecretKey& storage_key, std::string_view use) {
  return DeriveKey(storage_key, "nomen/v1/state-key", {AsBytes(use)});
}

}  // namespace

std::string MasterKeyBox(const Fingerprint& fingerprint, uint32_t generation) {
  return "master key " + std::to_string(generation) + " of " + fingerprint.text();
}

std::string EndorsementKeyBox(const Fingerprint& fingerprint, uint32_t generation) {
  return "endorsement key " + std::to_string(generation) + " of " + fingerprint.text();
}

std::string InviteBox(uint64_t number) { return "invite " + std::to_string(number); }

Vault::Vault(const SecretKey& storage_key) : keys_(MakeLocked<Keys>()) {
  keys_->boxes = Subkey(storage_key, "boxes");
  keys_->rows = Subkey(storage_key, "rows");
  keys_->ledger = Subkey(storage_key, "ledger");
  keys_->audit = Subkey(storage_key, "audit");
}

Result<Bytes> Vault::Close(std::string_view name, ByteView secret, Random& random) const {
  return seal::CloseBox(keys_->boxes, name, secret, random);
}

Result<SecretBytes> Vault::Open(std::string_view name, ByteView box) const {
  std::optional<SecretBytes> secret = seal::OpenBox(keys_->boxes, name, box);
  if (!secret) {
    return Error(Code::kFailed, "the stored " + std::string(name) + " has been altered",
                 "restore the state directory from a copy");
  }
  return *std::move(secret);
}

Digest Vault::MacOf(const store::HolderRow& row) const {
  const RowEncoder fields("holder", row.identity, row.number, row.prefetch, row.floor_generation,
                          row.floor_time, row.proofs_after, row.issuer, row.subject, row.revoked);
  return Mac(keys_->rows, "nomen/v1/row", {fields.view()});
}

Digest Vault::MacOf(const store::DeviceRow& row) const {
  const RowEncoder fields("device", row.id, row.identity, row.holder, row.public_key,
                          row.proof_type, row.proof_id, row.enrolled, row.expires, row.revoked);
  return Mac(keys_->rows, "nomen/v1/row", {fields.view()});
}

Digest Vault::MacOf(const store::InviteRow& row) const {
  const RowEncoder fields("invite", row.number, row.identity, row.holder, row.secret_box,
                          row.created, row.expires, row.cancelled, row.device);
  return Mac(keys_->rows, "nomen/v1/row", {fields.view()});
}

Digest Vault::MacOf(const store::AuditRow& row, const Digest& previous) const {
  const RowEncoder fields(row.replica, row.sequence, row.time, row.event, row.identity, row.device,
                          row.detail);
  return Mac(keys_->audit, "nomen/v1/audit", {previous, fields.view()});
}

store::KeyDigest Vault::DigestOf(const ibe::Label& label, const SecretBytes& user_key) const {
  const Digest mac = Mac(keys_->ledger, "nomen/v1/ledger", {label.bytes, user_key.Expose()});
  store::KeyDigest digest;
  std::copy_n(mac.begin(), digest.size(), digest.begin());
  ct::Declassify(std::span(digest));  // It is stored in the clear.
  return digest;
}

}  // namespace nomen::authority
