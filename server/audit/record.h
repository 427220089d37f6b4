// The audit log's records and places in its chains, as values (docs/formats/audit.md).

#ifndef NOMEN_SERVER_AUDIT_RECORD_H_
#define NOMEN_SERVER_AUDIT_RECORD_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "nomen/result.h"
#include "server/store/rows.h"

namespace nomen::audit {

// A place in a chain. Its MAC covers every record up to there.
struct Head {
  // Takes what text() gives. Fails with kInvalidInput.
  static Result<Head> Parse(std::string_view text);
  // CHAIN:SEQUENCE:MAC
  std::string text() const;

  uint64_t chain = 0;
  uint64_t sequence = 0;  // 0, with a MAC of zeros, before the first record.
  Digest mac = {};

  bool operator==(const Head&) const = default;
};

// Until it has been verified, its fields may hold anything.
struct Record {
  static Record Of(const store::AuditRow& row);
  // Valid while this lives.
  store::AuditRow row() const;
  Head head() const { return {chain, sequence, mac}; }

  uint64_t chain = 0;
  uint64_t sequence = 0;
  Time time = {};
  uint8_t event = 0;
  std::string identity = {};
  Bytes device = {};
  Bytes detail = {};
  Digest mac = {};
};

// An archive is a series of these. A Head starts a run of records, and is the place before them.
using Entry = std::variant<Head, Record>;

// Long work asks this between pages, and ends with the error if it gives one.
using Continue = std::function<Status()>;

}  // namespace nomen::audit

#endif  // NOMEN_SERVER_AUDIT_RECORD_H_
