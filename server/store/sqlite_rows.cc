#include "server/store/sqlite_rows.h"

#include <type_traits>

#include "core/base/check.h"

namespace nomen::store {
namespace {

// A braced list is evaluated from left to right, which is what Columns needs of `read`.
template <typename Read, typename Row = std::invoke_result_t<Read, Columns&>>
Found<Row> FindOne(SqliteConnection& connection, const char* sql, SqliteConnection::Values values,
                   const Read& read) {
  std::optional<Row> found;
  NOMEN_TRY(connection.Run(sql, values, [&](Columns columns) { found = read(columns); }));
  return found;
}

}  // namespace

Found<AuthorityRow> SqliteRows::FindAuthority() {
  return FindOne(connection_,
                 "SELECT seal_kind, wrapped_storage_key, root_key_box, tls_key_box FROM authority",
                 {}, [](Columns& c) {
                   return AuthorityRow{c.U8(), c.Blob(), c.Blob(), c.Blob()};
                 });
}

Status SqliteRows::Put(const AuthorityRow& row) {
  return connection_.Run(
      "REPLACE INTO authority VALUES (1, ?, ?, ?, ?)",
      {row.seal_kind, row.wrapped_storage_key, row.root_key_box, row.tls_key_box});
}

Found<DocumentRow> SqliteRows::FindDocument(Document kind, uint64_t newer_than) {
  return FindOne(connection_, "SELECT serial, body FROM documents WHERE kind = ? AND serial > ?",
                 {static_cast<uint64_t>(kind), newer_than}, [](Columns& c) {
                   return DocumentRow{c.U64(), c.Blob()};
                 });
}

Status SqliteRows::Put(Document kind, const DocumentRow& row) {
  return connection_.Run("REPLACE INTO documents VALUES (?, ?, ?)",
                         {static_cast<uint64_t>(kind), row.serial, row.body});
}

Found<GenerationRow> SqliteRows::FindGeneration(uint32_t number) {
  return FindOne(
      connection_,
      "SELECT master_key_box, endorsement_key_box, current_until FROM generations WHERE number = ?",
      {number}, [&](Columns& c) {
        return GenerationRow{number, c.Blob(), c.Blob(), c.Seconds()};
      });
}

Status SqliteRows::Put(const GenerationRow& row) {
  return connection_.Run(
      "REPLACE INTO generations VALUES (?, ?, ?, ?)",
      {row.number, row.master_key_box, row.endorsement_key_box, row.current_until});
}

Found<HolderRow> SqliteRows::FindHolder(std::string_view identity) {
  return FindOne(connection_,
                 "SELECT number, prefetch, floor_generation, floor_time, proofs_after, issuer, "
                 "subject, revoked, mac FROM holders WHERE identity = ? "
                 "ORDER BY number DESC LIMIT 1",
                 {identity}, [&](Columns& c) {
                   return HolderRow{.identity = std::string(identity),
                                    .number = c.U32(),
                                    .prefetch = c.U32(),
                                    .floor_generation = c.U32(),
                                    .floor_time = c.Seconds(),
                                    .proofs_after = c.Seconds(),
                                    .issuer = c.Text(),
                                    .subject = c.Text(),
                                    .revoked = c.Seconds(),
                                    .mac = c.Array<32>()};
                 });
}

Status SqliteRows::Put(const HolderRow& row) {
  return connection_.Run(
      "REPLACE INTO holders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {row.identity, row.number, row.prefetch, row.floor_generation, row.floor_time,
       row.proofs_after, row.issuer, row.subject, row.revoked, row.mac});
}

Found<DeviceRow> SqliteRows::FindDevice(const Digest& id) {
  return FindOne(connection_,
                 "SELECT identity, holder, public_key, proof_type, proof_id, enrolled, expires, "
                 "revoked, mac FROM devices WHERE id = ?",
                 {id}, [&](Columns& c) {
                   return DeviceRow{.id = id,
                                    .identity = c.Text(),
                                    .holder = c.U32(),
                                    .public_key = c.Blob(),
                                    .proof_type = c.U8(),
                                    .proof_id = c.Blob(),
                                    .enrolled = c.Seconds(),
                                    .expires = c.Seconds(),
                                    .revoked = c.Seconds(),
                                    .mac = c.Array<32>()};
                 });
}

Status SqliteRows::Put(const DeviceRow& row) {
  return connection_.Run("REPLACE INTO devices VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         {row.id, row.identity, row.holder, row.public_key, row.proof_type,
                          row.proof_id, row.enrolled, row.expires, row.revoked, row.mac});
}

Found<InviteRow> SqliteRows::FindInvite(uint64_t number) {
  return FindOne(connection_,
                 "SELECT identity, holder, secret_box, created, expires, cancelled, device, mac "
                 "FROM invites WHERE number = ?",
                 {number}, [&](Columns& c) {
                   return InviteRow{.number = number,
                                    .identity = c.Text(),
                                    .holder = c.U32(),
                                    .secret_box = c.Blob(),
                                    .created = c.Seconds(),
                                    .expires = c.Seconds(),
                                    .cancelled = c.Seconds(),
                                    .device = c.Blob(),
                                    .mac = c.Array<32>()};
                 });
}

Status SqliteRows::Put(const InviteRow& row) {
  return connection_.Run("REPLACE INTO invites VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         {row.number, row.identity, row.holder, row.secret_box, row.created,
                          row.expires, row.cancelled, row.device, row.mac});
}

Result<std::vector<KeyDigest>> SqliteRows::RecordKeys(std::span<const LedgerRow> rows) {
  std::vector<KeyDigest> held;
  held.reserve(rows.size());
  for (const LedgerRow& row : rows) {
    NOMEN_TRY(connection_.Run("INSERT INTO ledger VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                              {row.identity, row.generation, row.period_start, row.digest}));
    KeyDigest& digest = held.emplace_back();
    if (connection_.LastStatementChangedRows()) {
      digest = row.digest;
      continue;
    }
    NOMEN_TRY(connection_.Run(
        "SELECT digest FROM ledger WHERE identity = ? AND generation = ? AND period_start = ?",
        {row.identity, row.generation, row.period_start},
        [&](Columns c) { digest = c.Array<sizeof(KeyDigest)>(); }));
  }
  return held;
}

Result<AuditHead> SqliteRows::FindAuditHead(uint64_t replica) {
  AuditHead head;
  NOMEN_TRY(connection_.Run(
      "SELECT sequence, mac FROM audit WHERE replica = ? ORDER BY sequence DESC LIMIT 1", {replica},
      [&](Columns c) {
        head = {c.U64(), c.Array<32>()};
      }));
  return head;
}

Status SqliteRows::Append(const AuditRow& row) {
  return connection_.Run("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                         {row.replica, row.sequence, row.time, row.event, row.identity, row.device,
                          row.detail, row.mac});
}

Result<Counts> SqliteRows::Count() {
  Counts counts;
  NOMEN_TRY(connection_.Run(
      "SELECT (SELECT count(DISTINCT identity) FROM holders), (SELECT count(*) FROM devices), "
      "(SELECT count(*) FROM ledger)",
      {}, [&](Columns c) {
        counts = {c.U64(), c.U64(), c.U64()};
      }));
  return counts;
}

}  // namespace nomen::store
