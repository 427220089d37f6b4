#include "server/store/sqlite_store.h"

#include <fcntl.h>

#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "server/store/sqlite_connection.h"
#include "server/store/sqlite_rows.h"
#include "server/store/sqlite_schema.h"

namespace nomen::store {
namespace {

using Connection = std::unique_ptr<SqliteConnection>;

// Cache sizes are in KiB when negative. Every commit empties the caches of the readers, so theirs
// can be small.
constexpr const char* kWriterSettings =
    "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
    "PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 67108864;";
constexpr const char* kReaderSettings = "PRAGMA query_only = ON; PRAGMA cache_size = -256;";

class SqliteStore final : public Store {
 public:
  SqliteStore(os::Path path, Connection writer)
      : path_(std::move(path)), writer_(std::move(writer)) {}

  Status Read(const std::function<Status(Reader&)>& work) override {
    NOMEN_ASSIGN(Connection reader, TakeReader());
    NOMEN_TRY(reader->Run("BEGIN"));
    SqliteRows rows(*reader);
    Status status = work(rows);
    if (reader->Run("ROLLBACK").ok()) {
      const std::lock_guard lock(readers_mutex_);
      idle_readers_.push_back(std::move(reader));
    }
    return status;
  }

  // A caller that finds no commit under way runs the work of all who wait, its own included.
  Status Write(const std::function<Status(Transaction&)>& work) override {
    Job job{.work = work};
    std::unique_lock lock(writes_mutex_);
    waiting_.push_back(&job);
    job.turn.wait(lock, [&] { return job.done || !committing_; });
    if (job.done) return job.status;

    committing_ = true;
    const std::vector<Job*> batch = std::exchange(waiting_, {});
    lock.unlock();
    const Status committed = RunBatch(batch);
    lock.lock();
    for (Job* member : batch) {
      // Even a refusal falls with the batch: it may rest on another member's lost changes.
      if (!committed.ok()) member->status = committed;
      member->done = true;
      member->turn.notify_one();
    }
    committing_ = false;
    // One is enough to run the next batch, and the others sleep until that has ended.
    if (!waiting_.empty()) waiting_.front()->turn.notify_one();
    return job.status;
  }

 private:
  struct Job {
    const std::function<Status(Transaction&)>& work;
    Status status = {};
    bool done = false;
    std::condition_variable turn = {};
  };

  Status RunBatch(const std::vector<Job*>& batch) {
    Status status = RunAndCommit(batch);
    // Should this fail too, so does the next BEGIN, and it is tried again.
    if (writer_->InTransaction()) static_cast<void>(writer_->Run("ROLLBACK"));
    return status;
  }

  Status RunAndCommit(const std::vector<Job*>& batch) {
    NOMEN_TRY(writer_->Run("BEGIN IMMEDIATE"));
    SqliteRows rows(*writer_);
    for (Job* job : batch) {
      NOMEN_TRY(writer_->Run("SAVEPOINT job"));
      job->status = job->work(rows);
      if (!job->status.ok()) {
        // After some errors, such as a full disk, SQLite has undone the whole transaction.
        if (!writer_->InTransaction()) return job->status;
        NOMEN_TRY(writer_->Run("ROLLBACK TO job"));
      }
      NOMEN_TRY(writer_->Run("RELEASE job"));
    }
    return writer_->Run("COMMIT");
  }

  // There are never more readers than threads that have read at once.
  Result<Connection> TakeReader() {
    if (const std::lock_guard lock(readers_mutex_); !idle_readers_.empty()) {
      Connection reader = std::move(idle_readers_.back());
      idle_readers_.pop_back();
      return reader;
    }
    NOMEN_ASSIGN(Connection reader, SqliteConnection::Open(path_));
    NOMEN_TRY(reader->RunScript(kReaderSettings));
    return reader;
  }

  const os::Path path_;
  const Connection writer_;  // Used by the thread that set committing_.

  std::mutex writes_mutex_;
  std::vector<Job*> waiting_;
  bool committing_ = false;

  std::mutex readers_mutex_;
  std::vector<Connection> idle_readers_;
};

Result<std::unique_ptr<Store>> StoreOn(const os::Path& path, Connection writer) {
  // This pragma reports a refusal only by naming the mode that stays.
  std::string mode;
  NOMEN_TRY(writer->Run("PRAGMA journal_mode = WAL", {}, [&](Columns row) { mode = row.Text(); }));
  if (mode != "wal") {
    return Error(Code::kFailed, "cannot keep a write-ahead log beside " + path.string(),
                 "keep the state directory on a local file system");
  }
  NOMEN_TRY(writer->RunScript(kWriterSettings));
  return std::make_unique<SqliteStore>(path, std::move(writer));
}

}  // namespace

Result<std::unique_ptr<Store>> CreateSqliteStore(const os::Path& path) {
  // SQLite gives its other files the mode of this one.
  if (!os::Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)).valid()) {
    return os::SystemError("create", path);
  }
  NOMEN_ASSIGN(Connection writer, SqliteConnection::Open(path));
  NOMEN_TRY(CreateSchema(*writer));
  return StoreOn(path, std::move(writer));
}

Result<std::unique_ptr<Store>> OpenSqliteStore(const os::Path& path) {
  Result<Connection> writer = SqliteConnection::Open(path);
  const Status usable = writer.ok() ? CheckSchema(**writer) : writer.error();
  if (!usable.ok()) {
    return Error(usable.code(), path.string() + ": " + usable.error().message, usable.error().hint);
  }
  return StoreOn(path, *std::move(writer));
}

}  // namespace nomen::store
