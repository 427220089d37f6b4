#include "server/audit/read.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "server/audit/pages.h"
#include "server/authority/context.h"

namespace nomen::audit {
namespace {

// The records of one query, one at a time.
class Cursor {
 public:
  explicit Cursor(Query query) : pages_(std::move(query)) {}

  // Null at the end.
  Result<Record*> Peek(authority::Context& context, const Continue& go_on) {
    if (next_ == page_.size() && !pages_.done()) {
      NOMEN_TRY(go_on());
      NOMEN_TRY(context.Read([&](store::Reader& reader, const authority::Moment&) -> Status {
        NOMEN_ASSIGN(page_, pages_.Next(reader));
        return {};
      }));
      next_ = 0;
    }
    return next_ < page_.size() ? &page_[next_] : nullptr;
  }

  Record Take() { return std::move(page_[next_++]); }

 private:
  Pages pages_;
  std::vector<Record> page_;
  size_t next_ = 0;
};

// Only what has an index goes to the store, so that every read is short.
Result<std::vector<Cursor>> CursorsFor(authority::Context& context, const Filter& filter,
                                       bool backwards) {
  std::vector<Query> queries;
  if (filter.identity.empty()) {
    NOMEN_ASSIGN(const std::vector<uint64_t> chains, ListChains(context));
    for (const uint64_t chain : chains) queries.push_back(WholeChain(chain));
  } else {
    queries.push_back(
        Query().Is(&store::AuditRow::identity, filter.identity).OrderBy(&store::AuditRow::time));
  }
  std::vector<Cursor> cursors;
  cursors.reserve(queries.size());
  for (Query& query : queries) cursors.emplace_back(backwards ? query.Descending() : query);
  return cursors;
}

// Merges the chains by time, and keeps the order within each.
Result<std::optional<Record>> TakeNext(authority::Context& context, std::vector<Cursor>& cursors,
                                       bool backwards, const Continue& go_on) {
  Cursor* chosen = nullptr;
  Time time;
  for (Cursor& cursor : cursors) {
    NOMEN_ASSIGN(const Record* const record, cursor.Peek(context, go_on));
    if (record == nullptr) continue;
    if (chosen == nullptr || (backwards ? record->time >= time : record->time < time)) {
      chosen = &cursor;
      time = record->time;
    }
  }
  return chosen == nullptr ? std::nullopt : std::optional(chosen->Take());
}

}  // namespace

bool Filter::Matches(const Record& record) const {
  return (identity.empty() || record.identity == identity) &&
         (device.empty() || record.device == device) &&
         (events.empty() || std::ranges::find(events, record.event) != events.end()) &&
         (!since || record.time >= *since) && (!before || record.time < *before);
}

Result<uint8_t> EventNamed(std::string_view name) {
  std::string known;
  for (uint8_t event = 1; event != 0; ++event) {
    const std::string each = authority::DescribeRecord(event, {}).event;
    if (each == name) return event;
    // An event that this version lacks is known by its number.
    if (each.find_first_of("0123456789") == std::string::npos) {
      known.append(known.empty() ? "" : ", ").append(each);
    }
  }
  return Error(Code::kInvalidInput, "there is no such event", "the events are " + known);
}

Status Read(authority::Context& context, const Filter& filter, uint32_t last,
            const std::function<Status(const Record&)>& visit, const Continue& go_on) {
  if (last > kMaxLast) {
    return Error(Code::kInvalidInput,
                 "at most the last " + std::to_string(kMaxLast) + " records can be asked for",
                 "give a time to start from instead");
  }
  const bool backwards = last > 0;
  NOMEN_ASSIGN(std::vector<Cursor> cursors, CursorsFor(context, filter, backwards));
  std::vector<Record> latest;
  while (!backwards || latest.size() < last) {
    NOMEN_ASSIGN(std::optional<Record> record, TakeNext(context, cursors, backwards, go_on));
    if (!record) break;
    if (!filter.Matches(*record)) continue;
    if (backwards) {
      latest.push_back(*std::move(record));
    } else {
      NOMEN_TRY(visit(*record));
    }
  }
  for (; !latest.empty(); latest.pop_back()) NOMEN_TRY(visit(latest.back()));
  return {};
}

}  // namespace nomen::audit
