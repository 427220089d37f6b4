#include "server/audit/record.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/base/hex.h"

namespace nomen::audit {
namespace {

bool TakeNumberAndColon(std::string_view& text, uint64_t& number) {
  const std::from_chars_result parsed =
      std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<size_t>(parsed.ptr - text.data()));
  if (parsed.ec != std::errc() || !text.starts_with(':')) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

Result<Head> Head::Parse(std::string_view text) {
  Head head;
  if (TakeNumberAndColon(text, head.chain) && TakeNumberAndColon(text, head.sequence)) {
    const std::optional<Bytes> mac = FromHex(text);
    if (mac && mac->size() == head.mac.size()) {
      std::ranges::copy(*mac, head.mac.begin());
      return head;
    }
  }
  return Error(Code::kInvalidInput, "a head is CHAIN:SEQUENCE: and 64 hexadecimal digits",
               "copy one whole from what `nomend audit --verify` printed");
}

std::string Head::text() const {
  return std::to_string(chain) + ":" + std::to_string(sequence) + ":" + ToHex(mac);
}

Record Record::Of(const store::AuditRow& row) {
  return {.chain = row.replica,
          .sequence = row.sequence,
          .time = row.time,
          .event = row.event,
          .identity = std::string(row.identity),
          .device = {row.device.begin(), row.device.end()},
          .detail = {row.detail.begin(), row.detail.end()},
          .mac = row.mac};
}

store::AuditRow Record::row() const {
  return {.replica = chain,
          .sequence = sequence,
          .time = time,
          .event = event,
          .identity = identity,
          .device = device,
          .detail = detail,
          .mac = mac};
}

}  // namespace nomen::audit
