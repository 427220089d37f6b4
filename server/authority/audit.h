// The audit log (docs/formats/state.md). Each record's MAC covers the one before it, so an edit, a
// gap or a reordering shows.

#ifndef NOMEN_SERVER_AUTHORITY_AUDIT_H_
#define NOMEN_SERVER_AUTHORITY_AUDIT_H_

#include <chrono>
#include <cstdint>
#include <string>

#include "core/trust/key_request.h"
#include "nomen/bundle.h"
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
};

// Whom a record is about.
struct Subject {
  std::string identity = {};
  Bytes device = {};
};

struct AuditRecord {
  Event event;
  Subject subject = {};
  Bytes detail = {};
};

AuditRecord CreatedRecord(const Bundle& bundle);
AuditRecord BundleSignedRecord(const Bundle& bundle);
AuditRecord InvitedRecord(const store::InviteRow& invite, uint32_t prefetch);
AuditRecord EnrolledRecord(Subject subject, uint64_t invite, bool repeated);
AuditRecord IssuedRecord(Subject subject, const trust::Wanted& wanted);
AuditRecord ProfiledRecord(std::chrono::seconds duration);
// For kRefused and kWithheld.
AuditRecord FailureRecord(Event event, Subject subject, const Error& error);

// Adds the record to the end of the replica's chain.
Status AppendAudit(store::Transaction& transaction, const Vault& vault, uint64_t replica, Time now,
                   const AuditRecord& record);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_AUDIT_H_
