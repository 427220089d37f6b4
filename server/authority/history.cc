// The audit records of a device's identity, newest first (docs/formats/protocol.md).

#include "core/trust/history.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/trust/fields.h"
#include "server/authority/authority.h"
#include "server/authority/caller.h"
#include "server/authority/context.h"

namespace nomen::authority {
namespace {

using store::AuditRow;

// A page ends with the record that takes its details past this size.
constexpr size_t kPageSize = size_t{64} << 10;
constexpr size_t kMaxDetails = UINT8_MAX;
// How far the clocks that stamp a holder's records may lag behind the one that made the holder.
constexpr std::chrono::days kClockSlack{1};

// The place of a record in the index. A device may make one up: it only moves among its own
// records.
Bytes CursorOf(const AuditRow& row) {
  return Encoder().U64(trust::SecondsOf(row.time)).U64(row.replica).U64(row.sequence).ToBytes();
}

Result<AuditRow> ReadCursor(ByteView cursor, std::string_view identity) {
  Decoder in(cursor);
  AuditRow row{};
  row.identity = identity;
  row.time = Time(std::chrono::seconds(static_cast<int64_t>(in.U64())));
  row.replica = in.U64();
  row.sequence = in.U64();
  if (in.done()) return row;
  return Error(Code::kInvalidInput, "the cursor is not one that this authority gave");
}

trust::HistoryEntry EntryOf(const AuditRow& row, Description description) {
  trust::HistoryEntry entry{row.time, std::move(description.event)};
  if (row.device.size() == sizeof(Digest))
    entry.device.assign(row.device.begin(), row.device.end());
  Details& details = description.details;
  if (details.size() > kMaxDetails) {
    const size_t omitted = details.size() - (kMaxDetails - 1);
    details.resize(kMaxDetails);
    details.back() = {"omitted", std::to_string(omitted)};
  }
  for (auto& [key, value] : details) entry.details.emplace_back(std::move(key), std::move(value));
  return entry;
}

Result<trust::HistoryPage> ReadPage(store::Reader& reader, const store::HolderRow& holder,
                                    ByteView cursor) {
  constexpr size_t kBatch = trust::kMaxHistoryEntries + 1;
  store::Query<AuditRow> query;
  query.Is(&AuditRow::identity, holder.identity)
      .OrderBy(&AuditRow::time)
      .Descending()
      .Limit(kBatch);
  if (holder.number > 1) query.AtLeast(&AuditRow::time, holder.created - kClockSlack);
  if (!cursor.empty()) {
    NOMEN_ASSIGN(const AuditRow last, ReadCursor(cursor, holder.identity));
    query.After(last);
  }

  trust::HistoryPage page;
  Bytes last_shown;  // The cursor never names a record of another holder.
  size_t size = 0;
  for (size_t seen = kBatch; seen == kBatch && page.cursor.empty();) {
    seen = 0;
    const store::Query<AuditRow> batch = query;
    NOMEN_TRY(reader.Scan(batch, [&](const AuditRow& row) -> Status {
      if (++seen == kBatch) query.After(row);
      if (!page.cursor.empty() || !trust::IsStorable(row.time)) return {};
      Description description = DescribeRecord(row.event, row.detail);
      if (description.holder != holder.number) return {};
      if (page.entries.size() == trust::kMaxHistoryEntries || size >= kPageSize) {
        page.cursor = last_shown;
        return {};
      }
      page.entries.push_back(EntryOf(row, std::move(description)));
      last_shown = CursorOf(row);
      size += row.detail.size();
      return {};
    }));
  }
  return page;
}

}  // namespace

Result<Bytes> Authority::History(trust::SignedRequest request) {
  Context& context = *context_;
  NOMEN_ASSIGN(const auto caller, AuthenticateDevice<trust::HistoryRequest>(context, request));
  trust::HistoryPage page;
  const Status read = context.Read([&](store::Reader& reader, const Moment&) -> Status {
    NOMEN_ASSIGN(page, ReadPage(reader, caller.position.account.holder, caller.request.cursor()));
    return {};
  });
  if (!read.ok()) return context.Refuse(caller.subject, read.error());
  return caller.request.SealReply(page, context.random());
}

}  // namespace nomen::authority
