#include "core/trust/history.h"

#include <algorithm>
#include <cstdint>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/trust/fields.h"

namespace nomen::trust {
namespace {

bool Fits(const HistoryEntry& entry) {
  const auto fits = [](const auto& detail) {
    return detail.first.size() <= UINT8_MAX && detail.second.size() <= UINT16_MAX;
  };
  return IsStorable(entry.time) && entry.event.size() <= UINT8_MAX &&
         (entry.device.empty() || entry.device.size() == sizeof(Digest)) &&
         entry.details.size() <= UINT8_MAX && std::ranges::all_of(entry.details, fits);
}

Result<HistoryEntry> ReadEntry(Decoder& in) {
  NOMEN_ASSIGN(const Time time, ReadTime(in));
  HistoryEntry entry{time, std::string(in.Text8())};
  const ByteView device = in.Bytes8();
  entry.device.assign(device.begin(), device.end());
  for (size_t left = in.U8(); left > 0; --left) {
    const std::string_view name = in.Text8();
    entry.details.emplace_back(name, in.Text16());
  }
  NOMEN_TRY(Require(Fits(entry), "it has a device id of the wrong size"));
  return entry;
}

Result<HistoryPage> ReadPage(ByteView plaintext) {
  Decoder in(plaintext);
  HistoryPage page;
  const size_t count = in.U16();
  NOMEN_TRY(Require(count <= kMaxHistoryEntries, "it has too many entries"));
  while (page.entries.size() < count) {
    NOMEN_ASSIGN(HistoryEntry entry, ReadEntry(in));
    page.entries.push_back(std::move(entry));
  }
  const ByteView cursor = in.Bytes8();
  page.cursor.assign(cursor.begin(), cursor.end());
  NOMEN_TRY(ReadEnd(in));
  return page;
}

}  // namespace

Result<PendingHistoryRequest> PendingHistoryRequest::Sign(const Bundle& bundle, ByteView cursor,
                                                          const falcon::PrivateKey& device_key,
                                                          Random& random) {
  NOMEN_TRY(Require(cursor.size() <= kMaxCursorSize, "the cursor is over 255 bytes"));
  Encoder fields;
  NOMEN_ASSIGN(SentRequest sent,
               SignDeviceRequest(HistoryRequest::kPurpose, bundle, fields.Bytes8(cursor).view(),
                                 device_key, random));
  return PendingHistoryRequest(std::move(sent));
}

Result<HistoryPage> PendingHistoryRequest::OpenReply(ByteView reply) const {
  NOMEN_ASSIGN(const SecretBytes plaintext, sent_.Open(reply));
  Result<HistoryPage> page = ReadPage(plaintext.Expose());
  if (!page.ok()) return Malformed(Code::kDamaged, "authority's reply", page.error());
  return page;
}

Result<Bytes> HistoryRequest::ReadFields(Decoder& in) {
  const ByteView cursor = in.Bytes8();
  NOMEN_TRY(ReadEnd(in));
  return Bytes(cursor.begin(), cursor.end());
}

Result<Bytes> HistoryRequest::SealReply(const HistoryPage& page, Random& random) const {
  if (page.entries.size() > kMaxHistoryEntries || page.cursor.size() > kMaxCursorSize ||
      !std::ranges::all_of(page.entries, Fits)) {
    return Error(Code::kFailed, "a page of the audit log does not fit in a reply");
  }
  Encoder out;
  out.U16(static_cast<uint16_t>(page.entries.size()));
  for (const HistoryEntry& entry : page.entries) {
    out.U64(SecondsOf(entry.time)).Text8(entry.event).Bytes8(entry.device);
    out.U8(static_cast<uint8_t>(entry.details.size()));
    for (const auto& [name, value] : entry.details) out.Text8(name).Text16(value);
  }
  return sealer_.Seal(out.Bytes8(page.cursor).view(), random);
}

}  // namespace nomen::trust
