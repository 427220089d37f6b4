#include "server/authority/audit.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/hex.h"

namespace nomen::authority {
namespace {

// In the order of Event's values, from 1.
constexpr auto kEventNames = std::to_array<std::string_view>(
    {"created",          "bundle-signed",    "invited",      "enrolled",  "issued",
     "refused",          "withheld",         "store-tested", "profiled",  "revocations-signed",
     "invite-cancelled", "policy-set",       "granted",      "ungranted", "grant-used",
     "device-revoked",   "identity-revoked", "reinstated",   "rotated",   "retired",
     "purged",           "refusals-counted", "archived",     "backed-up", "restored",
     "resealed"});
static_assert(kEventNames.size() == static_cast<size_t>(Event::kResealed));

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

std::string RunText(std::span<const trust::KeyName> run) {
  std::string text = run.front().period.text();
  if (run.size() > 1) text += ".." + run.back().period.text();
  return text + " generation " + std::to_string(run.front().generation);
}

// It does not cut a character in two.
std::string_view Cut(std::string_view value) {
  if (value.size() <= Detail::kMaxValueSize) return value;
  size_t size = Detail::kMaxValueSize;
  while (size > 0 && (static_cast<uint8_t>(value[size]) & 0xc0) == 0x80) --size;
  return value.substr(0, size);
}

bool IsKey(std::string_view key) {
  return !key.empty() &&
         std::ranges::all_of(key, [](char c) { return c > ' ' && c <= '~' && c != '='; });
}

Details DocumentDetails(uint64_t serial, ByteView bytes) {
  return {{"serial", std::to_string(serial)}, {"sha512", ToHex(Sha512({bytes}))}};
}

}  // namespace

Subject SubjectOf(const store::HolderRow& holder, ByteView device) {
  return {holder.identity, {device.begin(), device.end()}, holder.number};
}

AuditRecord ActRecord(Event event, const Actor& by, Subject subject, Details details) {
  details.insert(details.begin(), Detail{"by", by.name});
  return {event, std::move(subject), std::move(details)};
}

AuditRecord CreatedRecord(const Bundle& bundle) {
  Details details = DocumentDetails(bundle.serial(), bundle.bytes());
  details.push_back({"fingerprint", bundle.fingerprint().text()});
  return {Event::kCreated, {}, std::move(details)};
}

AuditRecord SignedRecord(const Bundle& bundle) {
  return {Event::kBundleSigned, {}, DocumentDetails(bundle.serial(), bundle.bytes())};
}

AuditRecord SignedRecord(const RevocationList& list) {
  return {Event::kRevocationsSigned, {}, DocumentDetails(list.serial(), list.bytes())};
}

AuditRecord FailureRecord(Event event, Subject subject, const Error& error) {
  return {event, std::move(subject), {{"reason", error.message}}};
}

std::vector<AuditRecord> IssuedRecords(const Subject& subject, const trust::Wanted& wanted,
                                       std::span<const Subject> owners) {
  std::vector<AuditRecord> records = {{Event::kIssued, subject}};
  for (const Subject& owner : owners) {
    records.push_back({Event::kGrantUsed,
                       {owner.identity, subject.device, owner.holder},
                       {{"grantee", subject.identity}}});
  }
  if (wanted.endorsement) records.front().details.push_back({"endorsement", "yes"});
  for (std::span keys = wanted.keys; !keys.empty();) {
    const std::span run = keys.first(RunLength(keys));
    keys = keys.subspan(run.size());
    const std::string& name = run.front().identity.text();
    std::string text = RunText(run);
    if (name != subject.identity) {
      for (AuditRecord& record : records) {
        if (record.subject.identity == name) record.details.push_back({"keys", text});
      }
      text.append(" of ").append(name);
    }
    records.front().details.push_back({"keys", std::move(text)});
  }
  return records;
}

Description DescribeRecord(uint8_t event, ByteView detail) {
  Description description;
  description.event = event >= 1 && event <= kEventNames.size()
                          ? std::string(kEventNames[event - 1])
                          : "event-" + std::to_string(event);
  Decoder in(detail);
  description.holder = in.U32();
  if (description.holder != 1) {
    description.details.push_back({"holder", std::to_string(description.holder)});
  }
  bool readable = in.ok();
  while (readable && !in.rest().empty()) {
    const std::string_view key = in.Text8();
    const std::string_view value = in.Text16();
    readable = in.ok() && IsKey(key) && value.size() <= Detail::kMaxValueSize;
    description.details.push_back({std::string(key), std::string(value)});
  }
  if (!readable) {
    const size_t shown = std::min(detail.size(), Detail::kMaxValueSize / 2);
    description.details = {{"unreadable", ToHex(detail.first(shown))}};
    description.holder = 0;
  }
  return description;
}

Status AppendAudit(store::Transaction& transaction, const Vault& vault, uint64_t chain, Time now,
                   std::span<const AuditRecord> records) {
  NOMEN_ASSIGN(store::AuditHead head, transaction.FindAuditHead(chain));
  for (const AuditRecord& record : records) {
    Encoder detail;
    detail.U32(record.subject.holder);
    for (const auto& [key, value] : record.details) {
      NOMEN_CHECK(IsKey(key));
      detail.Text8(key).Text16(Cut(value));
    }
    store::AuditRow row{.replica = chain,
                        .sequence = head.sequence + 1,
                        .time = now,
                        .event = static_cast<uint8_t>(record.event),
                        .identity = record.subject.identity,
                        .device = record.subject.device,
                        .detail = detail.view()};
    row.mac = vault.MacOf(row, head.mac);
    NOMEN_TRY(transaction.Append(row));
    head = {row.sequence, row.mac};
  }
  return {};
}

Status AppendAudit(store::Transaction& transaction, const Vault& vault, uint64_t chain, Time now,
                   const AuditRecord& record) {
  return AppendAudit(transaction, vault, chain, now, std::span(&record, 1));
}

}  // namespace nomen::authority
