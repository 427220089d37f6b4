#include "server/audit/archive.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "server/audit/chain.h"
#include "server/audit/pages.h"
#include "server/authority/context.h"

namespace nomen::audit {
namespace {

using store::AuditRow;

// Keys wait while a transaction deletes.
constexpr uint64_t kRecordsInTransaction = 10'000;

store::Found<Head> FindFirst(store::Reader& reader, Query query) {
  std::optional<Head> head;
  NOMEN_TRY(reader.Scan(query.Limit(1), [&](const AuditRow& row) {
    head = Head{row.replica, row.sequence, row.mac};
    return Status();
  }));
  return head;
}

// 0 if the chain has no checkpoint that can be believed.
Result<uint64_t> ArchivedUpTo(authority::Context& context, store::Reader& reader, uint64_t chain) {
  NOMEN_ASSIGN(const auto checkpoint, reader.FindCheckpoint(chain));
  return checkpoint && context.IsAuthentic(*checkpoint) ? checkpoint->sequence : 0;
}

Status RecordArchiving(authority::Context& context, store::Transaction& transaction, Time now,
                       const authority::Actor& by, const Head& head) {
  NOMEN_ASSIGN(const uint64_t archived, ArchivedUpTo(context, transaction, head.chain));
  if (head.sequence <= archived) return {};
  NOMEN_ASSIGN(
      const std::optional<Head> stored,
      FindFirst(transaction, WholeChain(head.chain).Is(&AuditRow::sequence, head.sequence)));
  if (stored != head || head.sequence > INT64_MAX) {
    return Error(Code::kInvalidInput, "the log does not have the head " + head.text(),
                 "run `nomend audit --verify`");
  }
  return context.Audit(
      transaction, now,
      authority::ActRecord(authority::Event::kArchived, by, {}, {{"head", head.text()}}));
}

// Adds to `removed`, and gives whether it reached the head.
Result<bool> PruneSome(authority::Context& context, store::Transaction& transaction,
                       const Head& head, uint64_t& removed) {
  NOMEN_ASSIGN(const uint64_t archived, ArchivedUpTo(context, transaction, head.chain));
  Head last = head;
  if (head.sequence > archived + kRecordsInTransaction) {
    NOMEN_ASSIGN(
        const std::optional<Head> step,
        FindFirst(transaction, WholeChain(head.chain)
                                   .AtLeast(&AuditRow::sequence, archived + kRecordsInTransaction)
                                   .AtMost(&AuditRow::sequence, head.sequence)));
    last = step.value_or(head);
  }
  if (last.sequence > archived) {
    NOMEN_TRY(transaction.Put(context.vault().WithMac(store::CheckpointRow{
        .replica = last.chain, .sequence = last.sequence, .chain_mac = last.mac})));
  }
  NOMEN_ASSIGN(
      const uint64_t deleted,
      transaction.Delete(WholeChain(last.chain).AtMost(&AuditRow::sequence, last.sequence)));
  removed += deleted;
  return last.sequence == head.sequence;
}

}  // namespace

Status Export(authority::Context& context, Time before, bool even_if_broken,
              const std::function<Status(const Entry&)>& visit, const Continue& go_on) {
  NOMEN_ASSIGN(const std::vector<uint64_t> chains, ListChains(context));
  for (const uint64_t chain : chains) {
    std::optional<Head> start;  // Held back until a record follows it.
    const auto broken = [&](const std::string& what) -> Status {
      if (even_if_broken) return {};
      return Error(Code::kRefused,
                   "chain " + std::to_string(chain) + " of the audit log is broken: " + what,
                   "see `nomend audit --verify`; once that is understood, --force archives it");
    };
    const auto note = [&](const Head& place) {
      start = place;
      return Status();
    };
    const auto pass_on = [&](const Record& record,
                             const std::optional<std::string>& fault) -> Result<bool> {
      if (record.time >= before) return false;
      if (fault) NOMEN_TRY(broken(*fault));
      if (start) NOMEN_TRY(visit(*start));
      start.reset();
      NOMEN_TRY(visit(record));
      return true;
    };
    NOMEN_TRY(Walk(context, chain, {note, pass_on, broken, go_on}));
  }
  return {};
}

Result<uint64_t> Prune(authority::Context& context, const authority::Actor& by,
                       std::span<const Head> heads) {
  NOMEN_TRY(context.Write(
      [&](store::Transaction& transaction, const authority::Moment& moment) -> Status {
        for (const Head& head : heads) {
          NOMEN_TRY(RecordArchiving(context, transaction, moment.now, by, head));
        }
        return {};
      }));
  uint64_t removed = 0;
  for (const Head& head : heads) {
    for (bool reached = false; !reached;) {
      NOMEN_TRY(
          context.Write([&](store::Transaction& transaction, const authority::Moment&) -> Status {
            NOMEN_ASSIGN(reached, PruneSome(context, transaction, head, removed));
            return {};
          }));
    }
  }
  context.log().Info("archived", {{"records", std::to_string(removed)}, {"by", by.name}});
  return removed;
}

}  // namespace nomen::audit
