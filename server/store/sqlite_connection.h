// One SQLite connection, with its prepared statements. It runs every statement at once.

#ifndef NOMEN_SERVER_STORE_SQLITE_CONNECTION_H_
#define NOMEN_SERVER_STORE_SQLITE_CONNECTION_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

#include "nomen/result.h"
#include "os/file.h"
#include "server/store/connection.h"

struct sqlite3;
struct sqlite3_stmt;

namespace nomen::store {

class SqliteConnection final : public Connection {
 public:
  // The file must exist.
  static Result<std::unique_ptr<SqliteConnection>> Open(const os::Path& path);
  ~SqliteConnection() override;

  Status Send(const std::string& sql, Values values, Sink sink) override;
  Status Flush() override { return {}; }
  Status Stream(const std::string& sql, Values values,
                const std::function<Status(Values)>& visit) override;
  Result<uint64_t> Change(const std::string& sql, Values values) override;

  // Runs several statements, and keeps none of them prepared.
  Status RunScript(const char* sql);

  // Runs `work` in a write transaction, which it commits if that succeeds.
  Status Transact(const std::function<Status()>& work);

  // Moves the write-ahead log into the database and cuts it to nothing. False if a reader still
  // needs it after `patience`.
  Result<bool> EmptyLog(std::chrono::milliseconds patience);

  // Whether that is why the last call failed.
  bool FoundNoDatabase() const;

 private:
  SqliteConnection() = default;
  Status Step(sqlite3_stmt* statement, Values values, const std::function<Status(Values)>& visit);
  Error LastError() const;

  sqlite3* database_ = nullptr;
  // Null while the statement runs, so that a visitor that needs the same one prepares another.
  std::unordered_map<std::string, sqlite3_stmt*> prepared_;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SQLITE_CONNECTION_H_
