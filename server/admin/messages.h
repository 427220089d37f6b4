// Values to and from the messages of admin.proto, for both ends. Reading fails with kInvalidInput.

#ifndef NOMEN_SERVER_ADMIN_MESSAGES_H_
#define NOMEN_SERVER_ADMIN_MESSAGES_H_

#include <chrono>
#include <cstdint>
#include <string_view>

#include "core/trust/endorsement.h"
#include "nomen/v1/admin.pb.h"
#include "server/audit/read.h"
#include "server/audit/record.h"

namespace nomen::authority {
struct Floor;
}  // namespace nomen::authority

namespace nomen::admin {

inline int64_t SecondsOf(Time time) { return time.time_since_epoch().count(); }
inline Time TimeOf(int64_t seconds) { return Time(std::chrono::seconds(seconds)); }
// The longest that there is, if `seconds` is longer.
std::chrono::seconds DurationOf(uint64_t seconds);

// 64 hexadecimal digits.
Result<trust::DeviceId> ParseDeviceId(std::string_view text);

void Fill(v1::Floor& out, const authority::Floor& floor);
void Fill(v1::AuditHead& out, const audit::Head& head);
void Fill(v1::AuditRecord& out, const audit::Record& record);
void Fill(v1::AuditEntry& out, const audit::Entry& entry);
void Fill(v1::DescribedRecord& out, const audit::Record& record);

Result<audit::Head> HeadOf(const v1::AuditHead& head);
Result<audit::Entry> EntryOf(const v1::AuditEntry& entry);
Result<audit::Filter> FilterOf(const v1::ReadAuditRequest& request);

}  // namespace nomen::admin

#endif  // NOMEN_SERVER_ADMIN_MESSAGES_H_
