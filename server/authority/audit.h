// The records of the audit log (docs/formats/audit.md). Each record's MAC covers the one before it,
// so an edit, a gap or a reordering shows.

#ifndef NOMEN_SERVER_AUTHORITY_AUDIT_H_
#define NOMEN_SERVER_AUTHORITY_AUDIT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/trust/key_request.h"
#include "nomen/bundle.h"
#include "nomen/revocations.h"
#include "server/authority/vault.h"
#include "server/store/store.h"

namespace nomen::authority {

// The values are those that the store holds.
enum class Event : uint8_t {
  kCreated = 1,
  kBundleSigned = 2,
  kInvited = 3,
  kEnrolled = 4,
  kIssued = 5,
  kRefused = 6,
  kWithheld = 7,
  kStoreTested = 8,
  kProfiled = 9,
  kRevocationsSigned = 10,
  kInviteCancelled = 11,
  kPolicySet = 12,
  kGranted = 13,
  kUngranted = 14,
  kGrantUsed = 15,
  kDeviceRevoked = 16,
  kIdentityRevoked = 17,
  kReinstated = 18,
  kRotated = 19,
  kRetired = 20,
  kPurged = 21,
  kRefusalsCounted = 22,
  kArchived = 23,
  kBackedUp = 24,
  kRestored = 25,
  kResealed = 26,
};

// Whom a record is about.
struct Subject {
  std::string identity = {};
  Bytes device = {};
  uint32_t holder = 1;  // Of the name. Only that holder's devices may read the record.
};

Subject SubjectOf(const store::HolderRow& holder, ByteView device = {});

// Who does an administrative act: "local" on the admin socket, or a certificate's name.
struct Actor {
  std::string name = "local";
};

// A key is lower-case ASCII. A value may come from outside: escape it before it is shown.
struct Detail {
  static constexpr size_t kMaxValueSize = 1024;  // A longer one is cut.

  std::string key;
  std::string value;

  bool operator==(const Detail&) const = default;
};
using Details = std::vector<Detail>;

struct AuditRecord {
  Event event;
  Subject subject = {};
  Details details = {};  // A key may repeat.
};

// An administrator's act. Its first detail is "by".
AuditRecord ActRecord(Event event, const Actor& by, Subject subject, Details details = {});
AuditRecord CreatedRecord(const Bundle& bundle);
AuditRecord SignedRecord(const Bundle& bundle);
AuditRecord SignedRecord(const RevocationList& list);
// For kRefused and kWithheld.
AuditRecord FailureRecord(Event event, Subject subject, const Error& error);
// The device's own record, then one for each of the `owners` whose keys it got through a grant.
std::vector<AuditRecord> IssuedRecords(const Subject& subject, const trust::Wanted& wanted,
                                       std::span<const Subject> owners);

struct Description {
  std::string event;  // Such as "device-revoked".
  Details details;
  uint32_t holder = 1;  // Also among the details, unless it is 1. 0 if they cannot be read.
};

// Takes any row, even one that is damaged or from a later version, and shows in hexadecimal what it
// cannot read.
Description DescribeRecord(uint8_t event, ByteView detail);

// Adds the records to the end of a chain.
Status AppendAudit(store::Transaction& transaction, const Vault& vault, uint64_t chain, Time now,
                   std::span<const AuditRecord> records);
Status AppendAudit(store::Transaction& transaction, const Vault& vault, uint64_t chain, Time now,
                   const AuditRecord& record);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_AUDIT_H_
