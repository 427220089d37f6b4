// What Reader and Transaction need of a database. They speak the SQL that SQLite and PostgreSQL
// share, with parameters $1, $2 and so on, which first appear in that order.

#ifndef NOMEN_SERVER_STORE_CONNECTION_H_
#define NOMEN_SERVER_STORE_CONNECTION_H_

#include <cstdint>
#include <functional>
#include <string>

#include "nomen/result.h"
#include "server/store/value.h"

namespace nomen::store {

// For one thread at a time.
class Connection {
 public:
  // Takes one row of a result. It must not use the connection.
  using Sink = std::function<void(Values)>;

  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  // Runs a statement with a small result, after all earlier ones but perhaps not before Flush.
  // `values` may go at once. What `sink` refers to must last until Flush, or any failure.
  virtual Status Send(const std::string& sql, Values values, Sink sink) = 0;
  virtual Status Flush() = 0;

  // Runs a query in bounded memory, until `visit` fails. `visit` may use the connection.
  virtual Status Stream(const std::string& sql, Values values,
                        const std::function<Status(Values)>& visit) = 0;

  // Runs a statement now, and gives the number of rows that it changed.
  virtual Result<uint64_t> Change(const std::string& sql, Values values) = 0;

  Status Run(const std::string& sql, Values values = {}, const Sink& sink = nullptr) {
    const Status sent = Send(sql, values, sink);
    return sent.ok() ? Flush() : sent;
  }

  // The first column of the last row, or 0 if there is no row.
  Result<uint64_t> Number(const std::string& sql, Values values = {}) {
    uint64_t number = 0;
    const Status status = Run(sql, values, [&](Values row) { Assign(number, row[0]); });
    if (!status.ok()) return status.error();
    return number;
  }
};

// What Store::Scrub gives up with.
inline Error ScrubOutlasted() {
  return {Code::kUnavailable,
          "a long read of the database, such as a backup, keeps erased secrets in its files",
          "run the command again when that has ended"};
}

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_CONNECTION_H_
