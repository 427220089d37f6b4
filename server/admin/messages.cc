#include "server/admin/messages.h"

#include <algorithm>
#include <optional>
#include <string>
#include <variant>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/base/printable.h"
#include "server/authority/audit.h"
#include "server/authority/policy.h"

namespace nomen::admin {

std::chrono::seconds DurationOf(uint64_t seconds) {
  return std::chrono::seconds(std::min<uint64_t>(seconds, INT64_MAX));
}

Result<trust::DeviceId> ParseDeviceId(std::string_view text) {
  trust::DeviceId id{};
  const std::optional<Bytes> bytes = FromHex(text);
  if (!bytes || bytes->size() != id.bytes.size()) {
    return Error(Code::kInvalidInput, "a device's id has 64 hexadecimal digits",
                 "`nomend list devices --identity NAME` shows the ids");
  }
  std::ranges::copy(*bytes, id.bytes.begin());
  return id;
}

void Fill(v1::Floor& out, const authority::Floor& floor) {
  out.set_generation(floor.generation);
  if (floor.period) out.set_period(floor.period->text());
}

void Fill(v1::AuditHead& out, const audit::Head& head) {
  out.set_chain(head.chain);
  out.set_sequence(head.sequence);
  out.set_mac(std::string(AsText(head.mac)));
}

void Fill(v1::AuditRecord& out, const audit::Record& record) {
  Fill(*out.mutable_place(), record.head());
  out.set_time(SecondsOf(record.time));
  out.set_event(record.event);
  out.set_identity(record.identity);
  out.set_device(std::string(AsText(record.device)));
  out.set_detail(std::string(AsText(record.detail)));
}

void Fill(v1::AuditEntry& out, const audit::Entry& entry) {
  if (const auto* const start = std::get_if<audit::Head>(&entry)) {
    Fill(*out.mutable_start(), *start);
  } else {
    Fill(*out.mutable_record(), std::get<audit::Record>(entry));
  }
}

void Fill(v1::DescribedRecord& out, const audit::Record& record) {
  Fill(*out.mutable_record(), record);
  const authority::Description description = authority::DescribeRecord(record.event, record.detail);
  out.set_event(description.event);
  for (const authority::Detail& detail : description.details) {
    v1::AuditDetail& shown = *out.add_details();
    shown.set_key(Printable(detail.key));
    shown.set_value(Printable(detail.value));
  }
}

Result<audit::Head> HeadOf(const v1::AuditHead& head) {
  audit::Head result{head.chain(), head.sequence()};
  if (head.mac().size() != result.mac.size()) {
    return Error(Code::kInvalidInput, "the MAC of an audit record has 32 bytes");
  }
  std::ranges::copy(AsBytes(head.mac()), result.mac.begin());
  return result;
}

Result<audit::Entry> EntryOf(const v1::AuditEntry& entry) {
  if (entry.has_start()) {
    NOMEN_ASSIGN(const audit::Head start, HeadOf(entry.start()));
    return audit::Entry(start);
  }
  const v1::AuditRecord& record = entry.record();
  NOMEN_ASSIGN(const audit::Head place, HeadOf(record.place()));
  if (record.event() > UINT8_MAX) return Error(Code::kInvalidInput, "an event is at most 255");
  return audit::Entry(audit::Record::Of({.replica = place.chain,
                                         .sequence = place.sequence,
                                         .time = TimeOf(record.time()),
                                         .event = static_cast<uint8_t>(record.event()),
                                         .identity = record.identity(),
                                         .device = AsBytes(record.device()),
                                         .detail = AsBytes(record.detail()),
                                         .mac = place.mac}));
}

Result<audit::Filter> FilterOf(const v1::ReadAuditRequest& request) {
  audit::Filter filter;
  if (!request.identity().empty()) {
    NOMEN_ASSIGN(const Identity identity, Identity::Parse(request.identity()));
    filter.identity = identity.text();
  }
  if (!request.device().empty()) {
    NOMEN_ASSIGN(const trust::DeviceId device, ParseDeviceId(request.device()));
    filter.device.assign(device.bytes.begin(), device.bytes.end());
  }
  for (const std::string& name : request.events()) {
    NOMEN_ASSIGN(const uint8_t event, audit::EventNamed(name));
    filter.events.push_back(event);
  }
  if (request.has_since()) filter.since = TimeOf(request.since());
  if (request.has_before()) filter.before = TimeOf(request.before());
  return filter;
}

}  // namespace nomen::admin
