// One SQLite connection, for one thread at a time, with its prepared statements.

#ifndef NOMEN_SERVER_STORE_SQLITE_CONNECTION_H_
#define NOMEN_SERVER_STORE_SQLITE_CONNECTION_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "nomen/bytes.h"
#include "nomen/period.h"
#include "nomen/result.h"
#include "os/file.h"

struct sqlite3;
struct sqlite3_stmt;

namespace nomen::store {

// Reads the columns of one result row, from left to right.
class Columns {
 public:
  explicit Columns(sqlite3_stmt* statement) : statement_(statement) {}

  uint64_t U64();
  uint32_t U32() { return static_cast<uint32_t>(U64()); }
  uint8_t U8() { return static_cast<uint8_t>(U64()); }
  Time Seconds() { return Time(std::chrono::seconds(static_cast<int64_t>(U64()))); }
  std::string Text() { return std::string(AsText(View())); }
  Bytes Blob();

  // A value of another size reads as zeros, which fail whatever check the true one would pass.
  template <size_t N>
  std::array<uint8_t, N> Array() {
    std::array<uint8_t, N> array{};
    if (const ByteView bytes = View(); bytes.size() == N) std::ranges::copy(bytes, array.begin());
    return array;
  }

 private:
  ByteView View();

  sqlite3_stmt* statement_;
  int next_ = 0;
};

class SqliteConnection {
 public:
  // SQLite's integers are signed: one of 2^63 or more is stored as its two's complement.
  using Value = std::variant<uint64_t, Time, std::string_view, ByteView>;
  using Values = std::initializer_list<Value>;

  // The file must exist.
  static Result<std::unique_ptr<SqliteConnection>> Open(const os::Path& path);

  SqliteConnection(const SqliteConnection&) = delete;
  SqliteConnection& operator=(const SqliteConnection&) = delete;
  ~SqliteConnection();

  // Runs several statements, and keeps none of them prepared.
  Status RunScript(const char* sql);

  // Runs one statement. `sql` must be a literal: its address names the prepared form.
  Status Run(const char* sql, Values values = {},
             const std::function<void(Columns)>& each_row = nullptr);

  bool InTransaction() const;
  bool LastStatementChangedRows() const;

 private:
  SqliteConnection() = default;
  Error LastError() const;

  sqlite3* database_ = nullptr;
  std::unordered_map<const char*, sqlite3_stmt*> prepared_;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SQLITE_CONNECTION_H_
