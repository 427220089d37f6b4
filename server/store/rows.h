// What the authority keeps (docs/formats/state.md). A store holds these as plain data: it has no
// key, and checks no MAC. A Time of zero means never.

#ifndef NOMEN_SERVER_STORE_ROWS_H_
#define NOMEN_SERVER_STORE_ROWS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/symmetric/hash.h"
#include "nomen/bytes.h"
#include "nomen/period.h"

namespace nomen::store {

inline constexpr Time kNever{};

// There is one. Apart from the seal, it never changes.
struct AuthorityRow {
  uint8_t seal_kind = 0;
  Bytes wrapped_storage_key;
  Bytes root_key_box;
  Bytes tls_key_box;

  bool operator==(const AuthorityRow&) const = default;
};

enum class Document : uint8_t {
  kBundle = 1,
  kRevocations = 2,
};

inline constexpr size_t kMaxDocumentSize = size_t{64} << 20;

// The latest signed version of a public document.
struct DocumentRow {
  uint64_t serial = 0;
  Bytes body;

  bool operator==(const DocumentRow&) const = default;
};

// A generation's secrets. Its state, start and public keys are in the bundle, under its signature.
struct GenerationRow {
  uint32_t number = 0;
  Bytes master_key_box;
  Bytes endorsement_key_box;
  // Once it is no longer current: the refresh-by time of the last bundle in which it was.
  Time current_until = {};
  Digest mac = {};

  bool operator==(const GenerationRow&) const = default;
};

// Whoever holds a name. A name that is revoked and passes to someone else gets a row with the next
// number, and the devices and invites of the earlier rows stay dead.
struct HolderRow {
  std::string identity;
  uint32_t number = 0;
  Time created = {};
  uint32_t prefetch = 0;
  uint32_t floor_generation = 0;  // No key of an earlier generation.
  Time floor_time = {};           // No key for a period that starts earlier.
  Time proofs_after = {};         // Certificates and tokens issued earlier do not enrol.
  std::string issuer = {};        // With `subject`, the OIDC account that the name is tied to.
  std::string subject = {};
  Time revoked = {};
  Digest mac = {};

  bool operator==(const HolderRow&) const = default;
};

// The proof types are those of an enrolment request.
inline constexpr uint8_t kInviteProof = 1;
inline constexpr uint8_t kCertificateProof = 2;
inline constexpr uint8_t kTokenProof = 3;

struct DeviceRow {
  Digest id = {};
  std::string identity;
  uint32_t holder = 0;
  Bytes public_key;
  uint8_t proof_type = 0;
  Bytes proof_id;  // Names the invite, certificate key or token that enrolled it.
  Time enrolled;
  Time expires = {};
  Time revoked = {};
  Digest mac = {};

  bool operator==(const DeviceRow&) const = default;
};

struct InviteRow {
  uint64_t number = 0;
  std::string identity;
  uint32_t holder = 0;
  Bytes secret_box;
  Time created;
  Time expires;
  Time cancelled = {};
  Bytes device = {};  // The id of the device that spent it, or empty.
  Digest mac = {};

  bool operator==(const InviteRow&) const = default;
};

// Lets `grantee` fetch the keys of `name`. A pair has one row, which a later grant replaces.
struct GrantRow {
  std::string name;
  std::string grantee;
  uint32_t name_holder = 0;
  uint32_t grantee_holder = 0;
  uint32_t from_generation = 0;  // No key of an earlier generation.
  Time from_time = {};           // No key for a period that starts earlier.
  Time created = {};
  Time ended = {};
  Time suspended = {};  // By a restore, until an administrator confirms it.
  Digest mac = {};

  bool operator==(const GrantRow&) const = default;
};

// An OIDC token that has enrolled a device.
struct TokenRow {
  Digest hash = {};
  Digest device = {};
  Time expires = {};
  Digest mac = {};

  bool operator==(const TokenRow&) const = default;
};

// Tokens issued before this mark enrol nobody: a restore may have lost the rows of spent ones.
inline constexpr uint8_t kTokensAfterMark = 1;

// A time that applies to the whole authority.
struct MarkRow {
  uint8_t kind = 0;
  Time time = {};
  Digest mac = {};

  bool operator==(const MarkRow&) const = default;
};

using KeyDigest = std::array<uint8_t, 16>;

// One user key. It is filed under the three things that its label hashes, not under that hash, so
// that the keys of one request lie side by side in an index instead of on a page each.
struct LedgerRow {
  std::string_view identity;
  uint32_t generation = 0;
  Time period_start;
  KeyDigest digest = {};
};

struct AuditHead {
  uint64_t sequence = 0;  // 0 while the chain is empty.
  Digest mac = {};

  bool operator==(const AuditHead&) const = default;
};

struct AuditRow {
  uint64_t replica = 0;
  uint64_t sequence = 0;
  Time time;
  uint8_t event = 0;
  std::string_view identity;
  ByteView device;
  ByteView detail;
  Digest mac = {};
};

// Stands for the records of a chain up to `sequence`, which have been archived.
struct CheckpointRow {
  uint64_t replica = 0;
  uint64_t sequence = 0;
  Digest chain_mac = {};  // The MAC of that record.
  Digest mac = {};

  bool operator==(const CheckpointRow&) const = default;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_ROWS_H_
