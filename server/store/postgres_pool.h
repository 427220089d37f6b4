// The connections of one PostgreSQL store. Thread-safe.

#ifndef NOMEN_SERVER_STORE_POSTGRES_POOL_H_
#define NOMEN_SERVER_STORE_POSTGRES_POOL_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "nomen/result.h"
#include "server/store/postgres_connection.h"
#include "server/store/postgres_store.h"
#include "server/store/postgres_url.h"

namespace nomen::store {

class PostgresPool {
 public:
  using Owned = std::unique_ptr<PostgresConnection>;

  PostgresPool(PostgresUrl url, const PostgresOptions& options)
      : url_(std::move(url)), options_(options) {}

  // A new connection with our settings, which does not count against the pool.
  Result<Owned> Connect();

  // Waits for one of the places for readers, and gives the connection that was left there, or
  // null. After a success, Give must follow.
  Result<Owned> Take();
  void Give(Owned connection);

  // When one connection has failed, the rest may lead to a server that is no longer the primary.
  void CloseIdle();

 private:
  Result<Owned> Open() const;

  const PostgresUrl url_;
  const PostgresOptions options_;

  std::mutex mutex_;
  std::condition_variable freed_;
  std::condition_variable attempted_;
  std::vector<Owned> idle_;
  size_t taken_ = 0;
  bool connecting_ = false;
  uint64_t failed_attempts_ = 0;
  std::optional<Error> last_failure_;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_POSTGRES_POOL_H_
