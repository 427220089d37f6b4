#include "server/store/postgres_upkeep.h"

#include <array>
#include <cstdint>
#include <string>
#include <thread>

#include "core/base/check.h"

namespace nomen::store {
namespace {

constexpr std::chrono::milliseconds kScrubPause(250);

// Zero if our schema is absent or empty. It reads the catalogue by query, not through a cache that
// may not yet show what another replica made while this one waited for the lock.
Result<uint64_t> VersionOf(Connection& connection) {
  uint64_t relations = 0;
  uint64_t ours = 0;
  NOMEN_TRY(connection.Run(
      "SELECT count(*), count(*) FILTER (WHERE relname = 'schema_version') FROM pg_class "
      "JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'nomen'",
      {}, [&](Values row) {
        Assign(relations, row[0]);
        Assign(ours, row[1]);
      }));
  if (relations == 0) return uint64_t{0};
  if (ours == 0) return NotOurDatabase();
  NOMEN_ASSIGN(const uint64_t version,
               connection.Number("SELECT version FROM nomen.schema_version"));
  if (version == 0) return NotOurDatabase();
  return version;
}

// An administrator may have made the schema, for a role that is not allowed to.
constexpr const char* kVersion0 = R"sql(
IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'nomen') THEN CREATE SCHEMA nomen; END IF;
CREATE TABLE nomen.schema_version (version bigint NOT NULL);
INSERT INTO nomen.schema_version VALUES (0);
)sql";

Status SendScript(PostgresConnection& connection, const std::string& script) {
  return connection.SendOnce("DO $script$ BEGIN " + script + " END $script$");
}

// VACUUM FULL moves a table to a new file, and deletes the old. It takes along each dead row that
// some transaction might still see, and records in relfrozenxid where it drew that line. It must
// not queue for its lock, or every read of the table would queue behind it.
Result<bool> Rewrite(PostgresConnection& connection, const std::string& table, uint64_t since) {
  const std::string entry = " FROM pg_class WHERE oid = '" + table + "'::regclass";
  NOMEN_ASSIGN(const uint64_t file, connection.Number("SELECT relfilenode::bigint" + entry));
  NOMEN_TRY(connection.SendOnce("VACUUM (FULL, SKIP_LOCKED) " + table));
  NOMEN_TRY(connection.Flush());
  NOMEN_ASSIGN(const uint64_t done,
               connection.Number("SELECT count(*)" + entry +
                                     " AND relfilenode::bigint <> $1"
                                     " AND age(relfrozenxid) <= age($2::text::xid8::xid)",
                                 std::array{ToValue(file), ToValue(since)}));
  return done == 1;
}

// Ends the log's current file, and has the server drop those before it, where our role may.
Status TurnLogOver(PostgresConnection& connection) {
  NOMEN_ASSIGN(const uint64_t allowed,
               connection.Number("SELECT count(*) FROM pg_roles WHERE rolname = 'pg_checkpoint' "
                                 "AND pg_has_role(oid, 'usage') "
                                 "AND has_function_privilege('pg_switch_wal()', 'execute')"));
  if (allowed == 0) return {};
  NOMEN_TRY(connection.Run("SELECT pg_switch_wal()"));
  return connection.Run("CHECKPOINT");
}

}  // namespace

Status BeginExclusive(PostgresConnection& connection) {
  NOMEN_TRY(connection.Send("BEGIN ISOLATION LEVEL READ COMMITTED", {}, nullptr));
  return connection.Send("SELECT pg_advisory_xact_lock($1::int, 0)",
                         std::array{ToValue(kApplicationId)}, nullptr);
}

Status MigratePostgres(PostgresConnection& connection, Schema schema, IfAbsent if_absent) {
  NOMEN_ASSIGN(const uint64_t found, VersionOf(connection));
  if (found == 0 && if_absent == IfAbsent::kFail) {
    return Error(Code::kInvalidInput, "the database holds no authority",
                 "check the store's URL, or make one there with `nomend init --store`");
  }
  NOMEN_ASSIGN(const Schema missing, StepsAfter(found, schema));
  if (missing.empty()) return {};

  // A step may index a large table, here or in the replica that was first.
  connection.set_patience(std::chrono::hours(24));
  NOMEN_TRY(connection.SendOnce("SET statement_timeout = 0"));
  NOMEN_TRY(connection.SendOnce("SET lock_timeout = 0"));
  NOMEN_TRY(connection.Flush());
  NOMEN_TRY(BeginExclusive(connection));
  NOMEN_ASSIGN(const uint64_t version, VersionOf(connection));
  NOMEN_ASSIGN(const Schema steps, StepsAfter(version, schema));
  if (version == 0) NOMEN_TRY(SendScript(connection, kVersion0));
  for (const char* step : steps) NOMEN_TRY(SendScript(connection, step));
  NOMEN_TRY(connection.SendOnce("UPDATE nomen.schema_version SET version = $1",
                                std::array{ToValue(schema.size())}));
  return connection.Run("COMMIT");
}

Status ScrubPostgres(PostgresConnection& connection, std::chrono::milliseconds patience) {
  // VACUUM would only warn of it.
  NOMEN_ASSIGN(const uint64_t foreign,
               connection.Number("SELECT count(*) FROM pg_class WHERE oid IN "
                                 "('authority'::regclass, 'generations'::regclass) "
                                 "AND NOT pg_has_role(relowner, 'usage')"));
  if (foreign != 0) {
    return Error(Code::kUnavailable,
                 "erased secrets stay in the database's files, since this role does not own its "
                 "tables",
                 "run the command again as the role that owns them");
  }
  NOMEN_ASSIGN(const uint64_t now, connection.Number("SELECT pg_current_xact_id()::text::bigint"));
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (const char* table : {"authority", "generations"}) {
    while (true) {
      NOMEN_ASSIGN(const bool rewritten, Rewrite(connection, table, now));
      if (rewritten) break;
      if (std::chrono::steady_clock::now() >= deadline) return ScrubOutlasted();
      std::this_thread::sleep_for(kScrubPause);
    }
  }
  return TurnLogOver(connection);
}

}  // namespace nomen::store
