// One connection to a PostgreSQL primary. Statements wait in a pipeline until a result is needed,
// so a run of them costs one round trip. The first failure closes it, which ends its transaction,
// and every later call gives that same error.

#ifndef NOMEN_SERVER_STORE_POSTGRES_CONNECTION_H_
#define NOMEN_SERVER_STORE_POSTGRES_CONNECTION_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "nomen/result.h"
#include "server/store/connection.h"
#include "server/store/postgres_url.h"

struct pg_conn;
struct pg_result;

namespace nomen::store {

class PostgresConnection final : public Connection {
 public:
  // Takes the first of the URL's hosts that accepts writes. `patience` bounds each later wait for
  // the server.
  static Result<std::unique_ptr<PostgresConnection>> Open(const PostgresUrl& url,
                                                          std::chrono::milliseconds patience);
  ~PostgresConnection() override;

  // Text travels as bytea, like bytes.
  Status Send(const std::string& sql, Values values, Sink sink) override;
  Status Flush() override;
  // It needs an open transaction.
  Status Stream(const std::string& sql, Values values,
                const std::function<Status(Values)>& visit) override;
  Result<uint64_t> Change(const std::string& sql, Values values) override;

  // As Send, for a statement that is not worth preparing, and whose result is not wanted.
  Status SendOnce(const std::string& sql, Values values = {});

  void set_patience(std::chrono::milliseconds patience) { patience_ = patience; }
  bool failed() const { return failure_.has_value(); }

 private:
  struct Clear {
    void operator()(pg_result* result) const;
  };
  using Answer = std::unique_ptr<pg_result, Clear>;

  explicit PostgresConnection(std::chrono::milliseconds patience) : patience_(patience) {}

  static void OnNotice(void* self, const pg_result* notice);
  Status Queued(int accepted, size_t size, Sink sink);
  Status Fetch(const std::string& cursor, const std::function<Status(Values)>& visit);
  Result<Answer> NextAnswer();
  Error Fail(std::string_view why);
  Error FailAsLibpqSays();

  pg_conn* server_ = nullptr;
  std::chrono::milliseconds patience_;
  std::optional<Error> failure_;
  std::string unconfirmed_;  // The warning of a commit that no standby has confirmed.

  std::unordered_map<std::string, std::string> prepared_;  // The name of each statement.
  std::vector<Sink> awaited_;                              // One for each answer to come.
  size_t queued_bytes_ = 0;
  Answer last_;
  int open_cursors_ = 0;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_POSTGRES_CONNECTION_H_
