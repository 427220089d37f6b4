#include "server/store/sqlite_connection.h"

#include <sqlite3.h>

#include <cstddef>
#include <system_error>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "server/store/rows.h"

namespace nomen::store {
namespace {

// How long to wait for another program, such as the sqlite3 shell, to let go of the database.
constexpr int kBusyMilliseconds = 2000;

// The limit is on a whole row.
constexpr int kMaxValueSize = kMaxDocumentSize + 1024;

// SQLite binds a null pointer as NULL, and an empty view may have one.
int Bind(sqlite3_stmt* statement, int index, const Value& value) {
  if (value.kind == Value::Kind::kInteger) {
    return sqlite3_bind_int64(statement, index, value.integer);
  }
  const char* data = value.bytes.empty() ? "" : AsText(value.bytes).data();
  if (value.kind == Value::Kind::kBytes) {
    return sqlite3_bind_blob64(statement, index, data, value.bytes.size(), SQLITE_STATIC);
  }
  return sqlite3_bind_text64(statement, index, data, value.bytes.size(), SQLITE_STATIC,
                             SQLITE_UTF8);
}

Value ColumnOf(sqlite3_stmt* statement, int index) {
  if (sqlite3_column_type(statement, index) == SQLITE_INTEGER) {
    return {.integer = sqlite3_column_int64(statement, index)};
  }
  const auto* data = static_cast<const uint8_t*>(sqlite3_column_blob(statement, index));
  return ToValue(ByteView(data, static_cast<size_t>(sqlite3_column_bytes(statement, index))));
}

}  // namespace

Result<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(const os::Path& path) {
  std::unique_ptr<SqliteConnection> connection(new SqliteConnection);
  // Debian's build takes a name that starts with "file:" for a URI.
  const os::Path name = path.is_absolute() ? path : "." / path;
  if (sqlite3_open_v2(name.c_str(), &connection->database_,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr) != SQLITE_OK) {
    return connection->LastError();
  }
  sqlite3* database = connection->database_;
  sqlite3_busy_timeout(database, kBusyMilliseconds);
  sqlite3_limit(database, SQLITE_LIMIT_LENGTH, kMaxValueSize);
  // Whoever can write the file must not get to run SQL inside our transactions.
  sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  return connection;
}

SqliteConnection::~SqliteConnection() {
  for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
  sqlite3_close(database_);
}

Status SqliteConnection::RunScript(const char* sql) {
  if (sqlite3_exec(database_, sql, nullptr, nullptr, nullptr) != SQLITE_OK) return LastError();
  return {};
}

Status SqliteConnection::Send(const std::string& sql, Values values, Sink sink) {
  return Stream(sql, values, [&](Values row) {
    if (sink) sink(row);
    return Status();
  });
}

Status SqliteConnection::Stream(const std::string& sql, Values values,
                                const std::function<Status(Values)>& visit) {
  sqlite3_stmt*& slot = prepared_[sql];
  sqlite3_stmt* statement = std::exchange(slot, nullptr);
  if (statement == nullptr &&
      sqlite3_prepare_v3(database_, sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement,
                         nullptr) != SQLITE_OK) {
    return LastError();
  }
  Status status = Step(statement, values, visit);
  sqlite3_reset(statement);
  sqlite3_finalize(std::exchange(slot, statement));
  return status;
}

Status SqliteConnection::Step(sqlite3_stmt* statement, Values values,
                              const std::function<Status(Values)>& visit) {
  // Each run binds every parameter, so none still points into the values of an earlier one.
  NOMEN_CHECK(static_cast<size_t>(sqlite3_bind_parameter_count(statement)) == values.size());
  int index = 0;
  for (const Value& value : values) {
    if (Bind(statement, ++index, value) != SQLITE_OK) return LastError();
  }
  std::vector<Value> row(static_cast<size_t>(sqlite3_column_count(statement)));
  int step = sqlite3_step(statement);
  for (; step == SQLITE_ROW; step = sqlite3_step(statement)) {
    index = 0;
    for (Value& value : row) value = ColumnOf(statement, index++);
    NOMEN_TRY(visit(row));
  }
  return step == SQLITE_DONE ? Status() : LastError();
}

Result<uint64_t> SqliteConnection::Change(const std::string& sql, Values values) {
  NOMEN_TRY(Run(sql, values));
  return static_cast<uint64_t>(sqlite3_changes64(database_));
}

Status SqliteConnection::Transact(const std::function<Status()>& work) {
  Status status = Run("BEGIN IMMEDIATE");
  if (status.ok()) status = work();
  if (status.ok()) status = Run("COMMIT");
  // Should this fail too, so does the next BEGIN, and it is tried again.
  if (sqlite3_get_autocommit(database_) == 0) static_cast<void>(Run("ROLLBACK"));
  return status;
}

Result<bool> SqliteConnection::EmptyLog(std::chrono::milliseconds patience) {
  sqlite3_busy_timeout(database_, static_cast<int>(patience.count()));
  const int code =
      sqlite3_wal_checkpoint_v2(database_, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  Result<bool> emptied = code == SQLITE_OK;
  if (code != SQLITE_OK && code != SQLITE_BUSY) emptied = LastError();
  sqlite3_busy_timeout(database_, kBusyMilliseconds);
  return emptied;
}

bool SqliteConnection::FoundNoDatabase() const {
  return sqlite3_errcode(database_) == SQLITE_NOTADB;
}

Error SqliteConnection::LastError() const {
  std::string message = std::string("the database failed: ") + sqlite3_errmsg(database_);
  const int code = sqlite3_errcode(database_);
  const int cause = sqlite3_system_errno(database_);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    message += " (" + std::generic_category().message(cause) + ")";
  }
  return {Code::kUnavailable, message};
}

}  // namespace nomen::store
