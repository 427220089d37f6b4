#include "server/store/postgres_pool.h"

#include <array>

#include "core/base/check.h"

namespace nomen::store {
namespace {

// Every statement is written for an index. Left to choose, the planner would scan a table that is
// small, and keep that plan while one transaction fills it with a million rows.
//
// A commit waits for the disk and for the synchronous standbys, whatever the role's default is.
// The server notices in about 15 seconds that a replica's host has vanished.
constexpr const char* kSettings = R"sql(
SELECT pg_catalog.set_config(name, value, false) FROM (VALUES
  ('search_path', 'nomen'),
  ('enable_seqscan', 'off'),
  ('jit', 'off'),
  ('client_min_messages', 'warning'),
  ('synchronous_commit', CASE pg_catalog.current_setting('synchronous_commit')
                         WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END),
  ('tcp_keepalives_idle', '5'),
  ('tcp_keepalives_interval', '2'),
  ('tcp_keepalives_count', '5'),
  ('idle_in_transaction_session_timeout', '10min'),
  ('statement_timeout', $1::text),
  ('lock_timeout', $2::text)) AS settings (name, value)
)sql";

}  // namespace

Result<PostgresPool::Owned> PostgresPool::Open() const {
  NOMEN_ASSIGN(Owned connection, PostgresConnection::Open(url_, options_.answer_patience));
  const std::array limits{Value{.integer = options_.answer_patience.count()},
                          Value{.integer = options_.turn_patience.count()}};
  NOMEN_TRY(connection->SendOnce(kSettings, limits));
  NOMEN_TRY(connection->Flush());
  return connection;
}

// One attempt at a time, and all who wait for it share its failure. So a server that is down costs
// each caller one time-out at most, and one that comes back is not stormed.
Result<PostgresPool::Owned> PostgresPool::Connect() {
  std::unique_lock lock(mutex_);
  const uint64_t failed_before = failed_attempts_;
  attempted_.wait(lock, [&] { return !connecting_ || failed_attempts_ != failed_before; });
  if (failed_attempts_ != failed_before) return *last_failure_;
  connecting_ = true;
  lock.unlock();
  Result<Owned> connection = Open();
  lock.lock();
  connecting_ = false;
  if (!connection.ok()) {
    ++failed_attempts_;
    last_failure_ = connection.error();
  }
  attempted_.notify_all();
  return connection;
}

Result<PostgresPool::Owned> PostgresPool::Take() {
  std::unique_lock lock(mutex_);
  if (!freed_.wait_for(lock, options_.turn_patience, [&] { return taken_ < options_.readers; })) {
    return Error(Code::kUnavailable, "every connection to the database is busy");
  }
  ++taken_;
  if (idle_.empty()) return Owned();
  Owned connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void PostgresPool::Give(Owned connection) {
  const std::lock_guard lock(mutex_);
  --taken_;
  if (connection && !connection->failed()) idle_.push_back(std::move(connection));
  freed_.notify_one();
}

void PostgresPool::CloseIdle() {
  const std::lock_guard lock(mutex_);
  idle_.clear();
}

}  // namespace nomen::store
