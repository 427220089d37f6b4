// What the authority keeps (docs/formats/state.md). A store holds these as plain data: it has no
// key, and checks no MAC. A Time of zero means never.

#ifndef NOMEN_SERVER_STORE_ROWS_H_
#define NOMEN_SERVER_STORE_ROWS_H_

#include <array>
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
};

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

  bool operator==(const GenerationRow&) const = default;
};

// Whoever holds a name. A name that is revoked and passes to someone else gets a row with the next
// number, and the devices and invites of the earlier rows stay dead.
struct HolderRow {
  std::string identity;
  uint32_t number = 0;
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

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_ROWS_H_
