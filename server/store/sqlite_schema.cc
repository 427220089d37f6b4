#include "server/store/sqlite_schema.h"

#include <string>

#include "core/base/check.h"

namespace nomen::store {
namespace {

constexpr uint32_t kApplicationId = 0x4e4f4d4e;  // "NOMN".
constexpr uint32_t kVersion = 1;

constexpr const char* kTables = R"sql(
CREATE TABLE authority (
  id                  INTEGER PRIMARY KEY CHECK (id = 1),
  seal_kind           INTEGER NOT NULL,
  wrapped_storage_key BLOB NOT NULL,
  root_key_box        BLOB NOT NULL,
  tls_key_box         BLOB NOT NULL
) STRICT;

CREATE TABLE documents (
  kind   INTEGER PRIMARY KEY,
  serial INTEGER NOT NULL,
  body   BLOB NOT NULL
) STRICT;

CREATE TABLE generations (
  number              INTEGER PRIMARY KEY,
  master_key_box      BLOB NOT NULL,
  endorsement_key_box BLOB NOT NULL,
  current_until       INTEGER NOT NULL
) STRICT;

CREATE TABLE holders (
  identity         TEXT NOT NULL,
  number           INTEGER NOT NULL,
  prefetch         INTEGER NOT NULL,
  floor_generation INTEGER NOT NULL,
  floor_time       INTEGER NOT NULL,
  proofs_after     INTEGER NOT NULL,
  issuer           TEXT NOT NULL,
  subject          TEXT NOT NULL,
  revoked          INTEGER NOT NULL,
  mac              BLOB NOT NULL,
  PRIMARY KEY (identity, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE devices (
  id         BLOB NOT NULL PRIMARY KEY,
  identity   TEXT NOT NULL,
  holder     INTEGER NOT NULL,
  public_key BLOB NOT NULL,
  proof_type INTEGER NOT NULL,
  proof_id   BLOB NOT NULL,
  enrolled   INTEGER NOT NULL,
  expires    INTEGER NOT NULL,
  revoked    INTEGER NOT NULL,
  mac        BLOB NOT NULL
) STRICT;

CREATE TABLE invites (
  number     INTEGER PRIMARY KEY,
  identity   TEXT NOT NULL,
  holder     INTEGER NOT NULL,
  secret_box BLOB NOT NULL,
  created    INTEGER NOT NULL,
  expires    INTEGER NOT NULL,
  cancelled  INTEGER NOT NULL,
  device     BLOB NOT NULL,
  mac        BLOB NOT NULL
) STRICT;

CREATE TABLE ledger (
  identity     TEXT NOT NULL,
  generation   INTEGER NOT NULL,
  period_start INTEGER NOT NULL,
  digest       BLOB NOT NULL,
  PRIMARY KEY (identity, generation, period_start)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
  replica  INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  event    INTEGER NOT NULL,
  identity TEXT NOT NULL,
  device   BLOB NOT NULL,
  detail   BLOB NOT NULL,
  mac      BLOB NOT NULL,
  PRIMARY KEY (replica, sequence)
) STRICT, WITHOUT ROWID;
)sql";

Result<uint32_t> ReadNumber(SqliteConnection& connection, const char* sql) {
  uint32_t number = 0;
  NOMEN_TRY(connection.Run(sql, {}, [&](Columns row) { number = row.U32(); }));
  return number;
}

}  // namespace

Status CreateSchema(SqliteConnection& connection) {
  const std::string script = std::string("BEGIN;") + kTables +
                             "PRAGMA application_id = " + std::to_string(kApplicationId) +
                             "; PRAGMA user_version = " + std::to_string(kVersion) + "; COMMIT;";
  return connection.RunScript(script.c_str());
}

Status CheckSchema(SqliteConnection& connection) {
  NOMEN_ASSIGN(const uint32_t application, ReadNumber(connection, "PRAGMA application_id"));
  NOMEN_ASSIGN(const uint32_t version, ReadNumber(connection, "PRAGMA user_version"));
  if (application != kApplicationId || version == 0) {
    return Error(Code::kInvalidInput, "the database is not that of a Nomen authority");
  }
  if (version > kVersion) {
    return Error(Code::kInvalidInput,
                 "the database has schema version " + std::to_string(version) +
                     ", and this nomend knows none after " + std::to_string(kVersion),
                 "run the newer nomend that last used it");
  }
  return {};
}

}  // namespace nomen::store
