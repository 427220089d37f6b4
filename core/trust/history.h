// The GetHistory call, by which a device reads the audit records of its identity
// (docs/formats/protocol.md). The classes are immutable.
//
//   device      PendingHistoryRequest::Sign, send request(), OpenReply
//   authority   Unverified<HistoryRequest>::Parse, look up device_id(), Verify, SealReply

#ifndef NOMEN_CORE_TRUST_HISTORY_H_
#define NOMEN_CORE_TRUST_HISTORY_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "core/falcon/falcon.h"
#include "core/trust/device_request.h"
#include "nomen/bundle.h"

namespace nomen::trust {

inline constexpr size_t kMaxHistoryEntries = 256;
inline constexpr size_t kMaxCursorSize = 255;

// The texts are the authority's words. Escape them before they reach a terminal.
struct HistoryEntry {
  Time time;
  std::string event;  // At most 255 bytes.
  Bytes device = {};  // The id of the device that acted, or empty.
  // At most 255 pairs, of a name of at most 255 bytes and a value of at most 65,535.
  std::vector<std::pair<std::string, std::string>> details = {};

  bool operator==(const HistoryEntry&) const = default;
};

struct HistoryPage {
  std::vector<HistoryEntry> entries = {};  // At most kMaxHistoryEntries.
  // Empty on the last page. Otherwise it asks for the next, and only the authority reads it.
  Bytes cursor = {};

  bool operator==(const HistoryPage&) const = default;
};

// A device's request, and the means to open its reply.
class PendingHistoryRequest {
 public:
  // `cursor` is empty, or that of the page before.
  static Result<PendingHistoryRequest> Sign(const Bundle& bundle, ByteView cursor,
                                            const falcon::PrivateKey& device_key, Random& random);

  // Valid while this lives.
  SignedRequest request() const { return sent_.view(); }

  // Fails with kDamaged.
  Result<HistoryPage> OpenReply(ByteView reply) const;

 private:
  explicit PendingHistoryRequest(SentRequest sent) : sent_(std::move(sent)) {}

  SentRequest sent_;
};

// A well-formed request that its device signed. The cursor is whatever the device chose to send.
class HistoryRequest {
 public:
  const DeviceId& device_id() const { return device_id_; }
  ByteView cursor() const { return cursor_; }

  // Fails with kFailed if the page is past one of its limits.
  Result<Bytes> SealReply(const HistoryPage& page, Random& random) const;

 private:
  friend class Unverified<HistoryRequest>;
  friend class PendingHistoryRequest;
  static constexpr Purpose kPurpose = "nomen/v1/history-request";
  static Result<Bytes> ReadFields(Decoder& in);

  HistoryRequest(const DeviceId& device_id, Bytes cursor, const ReplySealer& sealer)
      : device_id_(device_id), cursor_(std::move(cursor)), sealer_(sealer) {}

  DeviceId device_id_;
  Bytes cursor_;
  ReplySealer sealer_;
};

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_HISTORY_H_
