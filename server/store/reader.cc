#include <array>
#include <set>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "server/store/connection.h"
#include "server/store/sql.h"
#include "server/store/store.h"

namespace nomen::store {
namespace {

// A MAC shows who wrote a row, not that it answers the question. Whoever can change the schema
// could otherwise answer with someone else's authentic grant.
Status CheckAnswer(const Selection& selection, Values row) {
  if (Matches(selection, row)) return {};
  return Error(Code::kUnavailable,
               "the database gave a row of " + std::string(selection.table->name) +
                   " that was not asked for",
               "its schema has been altered: restore a backup into a new store");
}

Bytes Joined(Values values) {
  Encoder joined;
  for (const Value& value : values)
    joined.U64(static_cast<uint64_t>(value.integer)).Bytes32(value.bytes);
  return joined.ToBytes();
}

}  // namespace

template <typename Row>
Found<Row> Reader::First(Query<Row> query) {
  const Selection& selection = query.Limit(1).selection();
  const Statement statement = SelectStatement(selection);
  std::optional<Row> found;
  Status checked;
  NOMEN_TRY(connection_.Run(statement.sql, statement.values, [&](Values row) {
    checked = CheckAnswer(selection, row);
    found = RowOf<Row>(row);
  }));
  if (!checked.ok()) return checked.error();
  return found;
}

Status Reader::Select(const Selection& selection, const std::function<Status(Values)>& visit) {
  const Statement statement = SelectStatement(selection);
  // SQLite may show a row again straight after its visitor has changed it.
  Bytes last_key;
  return connection_.Stream(statement.sql, statement.values, [&](Values row) -> Status {
    NOMEN_TRY(CheckAnswer(selection, row));
    Bytes key = Joined(row.first(selection.table->key_size));
    if (key == last_key) return {};
    last_key = std::move(key);
    return visit(row);
  });
}

Result<uint64_t> Reader::CountRows(const Selection& selection) {
  const Statement statement = CountStatement(selection);
  return connection_.Number(statement.sql, statement.values);
}

Found<AuthorityRow> Reader::FindAuthority() {
  std::optional<AuthorityRow> found;
  NOMEN_TRY(connection_.Run(
      "SELECT seal_kind, wrapped_storage_key, root_key_box, tls_key_box FROM authority", {},
      [&](Values row) {
        found.emplace();
        Assign(found->seal_kind, row[0]);
        Assign(found->wrapped_storage_key, row[1]);
        Assign(found->root_key_box, row[2]);
        Assign(found->tls_key_box, row[3]);
      }));
  return found;
}

Found<DocumentRow> Reader::FindDocument(Document kind, uint64_t newer_than) {
  std::optional<DocumentRow> found;
  NOMEN_TRY(connection_.Run("SELECT serial, body FROM documents WHERE kind = $1 AND serial > $2",
                            std::array{ToValue(static_cast<uint64_t>(kind)), ToValue(newer_than)},
                            [&](Values row) {
                              found.emplace();
                              Assign(found->serial, row[0]);
                              Assign(found->body, row[1]);
                            }));
  return found;
}

Found<GenerationRow> Reader::FindGeneration(uint32_t number) {
  return First(Query<GenerationRow>().Is(&GenerationRow::number, number));
}

Found<HolderRow> Reader::FindHolder(std::string_view identity) {
  return First(Query<HolderRow>().Is(&HolderRow::identity, identity).Descending());
}

Found<DeviceRow> Reader::FindDevice(const Digest& id) {
  return First(Query<DeviceRow>().Is(&DeviceRow::id, id));
}

Found<InviteRow> Reader::FindInvite(uint64_t number) {
  return First(Query<InviteRow>().Is(&InviteRow::number, number));
}

Found<GrantRow> Reader::FindGrant(std::string_view name, std::string_view grantee) {
  return First(Query<GrantRow>().Is(&GrantRow::name, name).Is(&GrantRow::grantee, grantee));
}

Found<TokenRow> Reader::FindToken(const Digest& hash) {
  return First(Query<TokenRow>().Is(&TokenRow::hash, hash));
}

Found<MarkRow> Reader::FindMark(uint8_t kind) {
  return First(Query<MarkRow>().Is(&MarkRow::kind, kind));
}

Found<CheckpointRow> Reader::FindCheckpoint(uint64_t replica) {
  return First(Query<CheckpointRow>().Is(&CheckpointRow::replica, replica));
}

Found<Time> Reader::FindLastPeriod(std::string_view identity) {
  std::optional<Time> found;
  NOMEN_TRY(connection_.Run(
      "SELECT period_start FROM ledger WHERE identity = $1 ORDER BY period_start DESC LIMIT 1",
      std::array{ToValue(identity)}, [&](Values row) { Assign(found.emplace(), row[0]); }));
  return found;
}

Result<AuditHead> Reader::FindAuditHead(uint64_t replica) {
  if (const auto known = heads_.find(replica); known != heads_.end()) return known->second;
  AuditHead head;
  const auto keep_later = [&](Values row) {
    if (row[0].integer <= static_cast<int64_t>(head.sequence)) return;
    Assign(head.sequence, row[0]);
    Assign(head.mac, row[1]);
  };
  const std::array values{ToValue(replica)};
  NOMEN_TRY(connection_.Send(
      "SELECT sequence, mac FROM audit WHERE replica = $1 ORDER BY sequence DESC LIMIT 1", values,
      keep_later));
  NOMEN_TRY(connection_.Run("SELECT sequence, chain_mac FROM checkpoints WHERE replica = $1",
                            values, keep_later));
  return heads_[replica] = head;
}

Result<std::vector<uint64_t>> Reader::ListChains() {
  std::set<uint64_t> chains;
  // One step down the index for each chain, where DISTINCT would read every record.
  NOMEN_TRY(connection_.Stream(
      "WITH RECURSIVE chains (replica) AS (SELECT min(replica) FROM audit UNION ALL "
      "SELECT (SELECT min(replica) FROM audit WHERE replica > chains.replica) FROM chains "
      "WHERE replica IS NOT NULL) "
      "SELECT replica FROM chains WHERE replica IS NOT NULL UNION SELECT replica FROM checkpoints",
      {}, [&](Values row) {
        chains.insert(static_cast<uint64_t>(row[0].integer));
        return Status();
      }));
  return std::vector<uint64_t>(chains.begin(), chains.end());
}

Result<Counts> Reader::Count() {
  Counts counts;
  NOMEN_TRY(connection_.Run(
      "SELECT (SELECT count(DISTINCT identity) FROM holders), (SELECT count(*) FROM devices), "
      "(SELECT count(*) FROM ledger)",
      {}, [&](Values row) {
        Assign(counts.identities, row[0]);
        Assign(counts.devices, row[1]);
        Assign(counts.keys, row[2]);
      }));
  return counts;
}

}  // namespace nomen::store
