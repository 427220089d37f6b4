#include <array>
#include <cstddef>
#include <string>
#include <tuple>

#include "core/base/check.h"
#include "server/store/connection.h"
#include "server/store/sql.h"
#include "server/store/store.h"

namespace nomen::store {
namespace {

constexpr Table kAuthority{"authority", 1,
                           "id, seal_kind, wrapped_storage_key, root_key_box, tls_key_box"};
constexpr Table kDocuments{"documents", 1, "kind, serial, body"};

}  // namespace

Status Transaction::Put(const AuthorityRow& row) {
  return PutRow(kAuthority,
                std::array{ToValue(1U), ToValue(row.seal_kind), ToValue(row.wrapped_storage_key),
                           ToValue(row.root_key_box), ToValue(row.tls_key_box)});
}

Status Transaction::Put(Document kind, const DocumentRow& row) {
  if (row.body.size() > kMaxDocumentSize) {
    return Error(Code::kInvalidInput, "the store holds no document of more than " +
                                          std::to_string(kMaxDocumentSize >> 20) + " MiB");
  }
  return PutRow(kDocuments, std::array{ToValue(static_cast<uint64_t>(kind)), ToValue(row.serial),
                                       ToValue(row.body)});
}

Status Transaction::PutRow(const Table& table, Values values) {
  if (&table == &Layout<CheckpointRow>::kTable) heads().clear();
  return connection().Send(PutSql(table), values, nullptr);
}

// All the look-ups go out together, and so cost one round trip. Nothing else writes meanwhile, and
// if something did, the plain INSERT would fail the transaction.
Result<std::vector<KeyDigest>> Transaction::RecordKeys(std::span<const LedgerRow> rows) {
  constexpr const Table& kLedger = Layout<LedgerRow>::kTable;
  const std::string find =
      "SELECT digest FROM ledger WHERE identity = $1 AND generation = $2 AND period_start = $3";
  const auto key_of = [](const LedgerRow& row) {
    return std::tuple(row.identity, row.generation, row.period_start);
  };
  std::map<decltype(key_of(LedgerRow())), std::optional<KeyDigest>> ledger;
  for (const LedgerRow& row : rows) {
    std::optional<KeyDigest>& digest = ledger[key_of(row)];
    const auto values = ValuesOf(row);
    NOMEN_TRY(connection().Send(find, Values(values).first(kLedger.key_size),
                                [&digest](Values found) { Assign(digest.emplace(), found[0]); }));
  }
  NOMEN_TRY(connection().Flush());

  const std::string insert = InsertSql(kLedger);
  std::vector<KeyDigest> held;
  held.reserve(rows.size());
  for (const LedgerRow& row : rows) {
    std::optional<KeyDigest>& digest = ledger[key_of(row)];
    if (!digest) {
      NOMEN_TRY(connection().Send(insert, ValuesOf(row), nullptr));
      digest = row.digest;
    }
    held.push_back(*digest);
  }
  return held;
}

Status Transaction::Append(const AuditRow& row) {
  NOMEN_TRY(connection().Send(InsertSql(Layout<AuditRow>::kTable), ValuesOf(row), nullptr));
  const auto known = heads().find(row.replica);
  if (known != heads().end() && known->second.sequence < row.sequence) {
    known->second = {row.sequence, row.mac};
  }
  return {};
}

Result<uint64_t> Transaction::DeleteRows(const Selection& selection) {
  heads().clear();
  const Statement statement = DeleteStatement(selection);
  return connection().Change(statement.sql, statement.values);
}

}  // namespace nomen::store
