#include "server/store/sqlite_connection.h"

#include <sqlite3.h>

#include <system_error>

#include "core/base/check.h"

namespace nomen::store {
namespace {

// How long to wait for another program, such as the sqlite3 shell, to let go of the database.
constexpr int kBusyMilliseconds = 2000;

// Twice the largest bundle.
constexpr int kMaxValueSize = 32 << 20;

// SQLite binds a null pointer as NULL, and an empty view may have one.
struct Binder {
  int operator()(uint64_t number) const {
    return sqlite3_bind_int64(statement, index, static_cast<int64_t>(number));
  }
  int operator()(Time time) const {
    return sqlite3_bind_int64(statement, index, time.time_since_epoch().count());
  }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(ByteView bytes) const {
    if (bytes.empty()) return sqlite3_bind_zeroblob(statement, index, 0);
    return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC);
  }

  sqlite3_stmt* statement;
  int index;
};

}  // namespace

uint64_t Columns::U64() { return static_cast<uint64_t>(sqlite3_column_int64(statement_, next_++)); }

Bytes Columns::Blob() {
  const ByteView bytes = View();
  return {bytes.begin(), bytes.end()};
}

ByteView Columns::View() {
  const auto* data = static_cast<const uint8_t*>(sqlite3_column_blob(statement_, next_));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, next_++))};
}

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

Status SqliteConnection::Run(const char* sql, Values values,
                             const std::function<void(Columns)>& each_row) {
  sqlite3_stmt*& statement = prepared_[sql];
  if (statement == nullptr && sqlite3_prepare_v3(database_, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                                 &statement, nullptr) != SQLITE_OK) {
    return LastError();
  }
  // Each run binds every parameter, so none still points into the values of an earlier one.
  NOMEN_CHECK(static_cast<size_t>(sqlite3_bind_parameter_count(statement)) == values.size());
  int index = 0;
  for (const Value& value : values) {
    if (std::visit(Binder{statement, ++index}, value) != SQLITE_OK) return LastError();
  }
  int step = sqlite3_step(statement);
  for (; step == SQLITE_ROW; step = sqlite3_step(statement)) {
    if (each_row) each_row(Columns(statement));
  }
  Status status = step == SQLITE_DONE ? Status() : LastError();
  sqlite3_reset(statement);
  return status;
}

bool SqliteConnection::InTransaction() const { return sqlite3_get_autocommit(database_) == 0; }

bool SqliteConnection::LastStatementChangedRows() const { return sqlite3_changes(database_) > 0; }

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
