#include "server/authority/audit.h"

#include <span>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"

namespace nomen::authority {
namespace {

constexpr size_t kMaxReasonSize = 1024;

// How many keys at the start are those of one name and generation, for one period after another.
size_t RunLength(std::span<const trust::KeyName> keys) {
  size_t length = 1;
  for (; length < keys.size(); ++length) {
    const trust::KeyName& last = keys[length - 1];
    const trust::KeyName& next = keys[length];
    if (next.generation != last.generation || next.identity != last.identity ||
        next.period.length() != last.period.length() || next.period.start() != last.period.end()) {
      break;
    }
  }
  return length;
}

}  // namespace

AuditRecord CreatedRecord(const Bundle& bundle) {
  return {Event::kCreated,
          {},
          Encoder().Fixed(bundle.fingerprint().bytes()).U64(bundle.serial()).ToBytes()};
}

AuditRecord BundleSignedRecord(const Bundle& bundle) {
  return {Event::kBundleSigned,
          {},
          Encoder().U64(bundle.serial()).Fixed(Sha512({bundle.bytes()})).ToBytes()};
}

AuditRecord InvitedRecord(const store::InviteRow& invite, uint32_t prefetch) {
  const auto expires = static_cast<uint64_t>(invite.expires.time_since_epoch().count());
  return {Event::kInvited,
          {.identity = invite.identity},
          Encoder().U64(invite.number).U64(expires).U32(prefetch).ToBytes()};
}

AuditRecord EnrolledRecord(Subject subject, uint64_t invite, bool repeated) {
  return {Event::kEnrolled, std::move(subject),
          Encoder().U8(repeated ? 1 : 0).U8(store::kInviteProof).U64(invite).ToBytes()};
}

AuditRecord IssuedRecord(Subject subject, const trust::Wanted& wanted) {
  Encoder detail;
  detail.U8(wanted.endorsement ? 1 : 0);
  for (std::span keys = wanted.keys; !keys.empty();) {
    const trust::KeyName& first = keys.front();
    const std::string_view name = first.identity.text();
    const size_t length = RunLength(keys);
    detail.U32(first.generation).Text8(first.period.text()).U16(static_cast<uint16_t>(length));
    detail.Text8(name == subject.identity ? "" : name);
    keys = keys.subspan(length);
  }
  return {Event::kIssued, std::move(subject), detail.ToBytes()};
}

AuditRecord ProfiledRecord(std::chrono::seconds duration) {
  return {Event::kProfiled, {}, Encoder().U64(static_cast<uint64_t>(duration.count())).ToBytes()};
}

AuditRecord FailureRecord(Event event, Subject subject, const Error& error) {
  const std::string reason = error.message.substr(0, kMaxReasonSize);
  return {event, std::move(subject),
          Encoder().U8(static_cast<uint8_t>(error.code)).Literal(reason).ToBytes()};
}

Status AppendAudit(store::Transaction& transaction, const Vault& vault, uint64_t replica, Time now,
                   const AuditRecord& record) {
  NOMEN_ASSIGN(const store::AuditHead head, transaction.FindAuditHead(replica));
  store::AuditRow row{.replica = replica,
                      .sequence = head.sequence + 1,
                      .time = now,
                      .event = static_cast<uint8_t>(record.event),
                      .identity = record.subject.identity,
                      .device = record.subject.device,
                      .detail = record.detail};
  row.mac = vault.MacOf(row, head.mac);
  return transaction.Append(row);
}

}  // namespace nomen::authority
