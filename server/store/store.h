// Where the authority's state lives. Several daemons may share a store, so nothing read from it
// stays true beyond its transaction. The tests in tests/store are the contract.
//
// Every failure of the store itself is kUnavailable, and the same call may succeed later.

#ifndef NOMEN_SERVER_STORE_STORE_H_
#define NOMEN_SERVER_STORE_STORE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "nomen/result.h"
#include "server/store/query.h"
#include "server/store/rows.h"

namespace nomen::store {

class Connection;

template <typename Row>
using Found = Result<std::optional<Row>>;

template <typename Row>
using Visitor = std::function<Status(const Row&)>;

struct Counts {
  uint64_t identities = 0;
  uint64_t devices = 0;
  uint64_t keys = 0;

  bool operator==(const Counts&) const = default;
};

// One consistent view of the state.
class Reader {
 public:
  explicit Reader(Connection& connection) : connection_(connection) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  Found<AuthorityRow> FindAuthority();
  // Nothing unless its serial is above `newer_than`, so that a cached copy is cheap to check.
  Found<DocumentRow> FindDocument(Document kind, uint64_t newer_than);
  Found<GenerationRow> FindGeneration(uint32_t number);
  // The one with the highest number.
  Found<HolderRow> FindHolder(std::string_view identity);
  Found<DeviceRow> FindDevice(const Digest& id);
  Found<InviteRow> FindInvite(uint64_t number);
  Found<GrantRow> FindGrant(std::string_view name, std::string_view grantee);
  Found<TokenRow> FindToken(const Digest& hash);
  Found<MarkRow> FindMark(uint8_t kind);
  Found<CheckpointRow> FindCheckpoint(uint64_t replica);

  // The start of the latest period for which the ledger has a key of that name, in any generation.
  Found<Time> FindLastPeriod(std::string_view identity);
  // That of the chain's last record, or of its checkpoint if that is later.
  Result<AuditHead> FindAuditHead(uint64_t replica);
  // The replicas that have audit records or a checkpoint, in order.
  Result<std::vector<uint64_t>> ListChains();
  Result<Counts> Count();

  // Shows `visit` each row, in bounded memory, until it returns an error, which is returned. Views
  // in a row last for that call. `visit` may use this Reader; in a Transaction it may change
  // other tables and, if the query has no limit, the row that it is shown apart from the fields
  // that the query names.
  template <typename Row>
  Status Scan(const Query<Row>& query, const std::type_identity_t<Visitor<Row>>& visit) {
    return Select(query.selection(), [&](Values values) { return visit(RowOf<Row>(values)); });
  }

  template <Replaceable Row>
  Result<std::vector<Row>> List(const Query<Row>& query) {
    std::vector<Row> rows;
    const Status status = Select(query.selection(), [&](Values values) {
      rows.push_back(RowOf<Row>(values));
      return Status();
    });
    if (!status.ok()) return status.error();
    return rows;
  }

  // The query's order and limit play no part.
  template <typename Row>
  Result<uint64_t> Count(const Query<Row>& query) {
    return CountRows(query.selection());
  }

 protected:
  Connection& connection() { return connection_; }
  // The heads that this transaction knows, so that a run of appends reads none.
  std::map<uint64_t, AuditHead>& heads() { return heads_; }

 private:
  template <typename Row>
  static Row RowOf(Values values) {
    Row row{};
    ForEachField(row, [&, next = values.begin()](auto& field) mutable { Assign(field, *next++); });
    return row;
  }

  template <typename Row>
  Found<Row> First(Query<Row> query);
  Status Select(const Selection& selection, const std::function<Status(Values)>& visit);
  Result<uint64_t> CountRows(const Selection& selection);

  Connection& connection_;
  std::map<uint64_t, AuditHead> heads_;
};

// A view that sees its own changes. A store may send changes in batches, so the failure of one may
// show only in a later call, or as the result of Write.
class Transaction : public Reader {
 public:
  using Reader::Reader;

  // Put adds a row, or replaces the one with the same key.
  Status Put(const AuthorityRow& row);
  // Fails with kInvalidInput beyond kMaxDocumentSize.
  Status Put(Document kind, const DocumentRow& row);
  template <Replaceable Row>
  Status Put(const Row& row) {
    return PutRow(Layout<Row>::kTable, ValuesOf(row));
  }

  // Adds the rows that the ledger lacks, and changes none that it has. Gives the digest that it
  // now holds for each.
  Result<std::vector<KeyDigest>> RecordKeys(std::span<const LedgerRow> rows);

  // Fails if the replica's chain has that sequence number already.
  Status Append(const AuditRow& row);

  // Gives the number of rows that went. With a limit, they are the first in the query's order.
  template <typename Row>
  Result<uint64_t> Delete(const Query<Row>& query) {
    return DeleteRows(query.selection());
  }

 private:
  Status PutRow(const Table& table, Values values);
  Result<uint64_t> DeleteRows(const Selection& selection);
};

// Thread-safe. `work` must return any error that the store gives it, and must call nothing here
// but Replica().
class Store {
 public:
  virtual ~Store() = default;

  // Runs `work` once, shows it committed state only, and returns what it returns. It sees every
  // Write that has returned, on any replica.
  virtual Status Read(const std::function<Status(Reader&)>& work) = 0;

  // Runs `work` once at most, as if nothing else ran, perhaps on another thread. On success its
  // changes are durable. If it fails, none of them stays and its error is returned. After
  // kUnavailable alone they may have been committed all the same, all of them or none.
  virtual Status Write(const std::function<Status(Transaction&)>& work) = 0;

  // The number of this process's audit chain, from 1. It may change when a connection is lost, so
  // ask within the Write that appends.
  virtual uint64_t Replica() const = 0;

  // Removes from the database's files what earlier writes deleted or replaced in the authority's
  // row and the generations' (docs/stores.md says how far that reaches). It waits a while for
  // reads that began before those writes, and fails if one outlasts that.
  virtual Status Scrub() = 0;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_STORE_H_
