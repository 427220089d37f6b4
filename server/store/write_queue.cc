#include "server/store/write_queue.h"

#include "core/base/check.h"

namespace nomen::store {

// A caller that finds no commit under way runs the work of all who wait, its own included.
Status WriteQueue::Write(const std::function<Status(Transaction&)>& work) {
  Job job{.work = work};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&job);
  job.turn.wait(lock, [&] { return job.done || !committing_; });
  if (job.done) return job.status;

  committing_ = true;
  const std::vector<Job*> batch = std::exchange(waiting_, {});
  lock.unlock();
  const Status committed = commit_(batch);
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

Status WriteQueue::RunJobs(Connection& connection, Batch batch) {
  for (Job* job : batch) {
    NOMEN_TRY(connection.Send("SAVEPOINT job", {}, nullptr));
    Transaction transaction(connection);
    job->status = job->work(transaction);
    if (!job->status.ok()) {
      // After some errors, such as a full disk, the database has undone the whole transaction.
      const Status undone = connection.Send("ROLLBACK TO job", {}, nullptr);
      if (!undone.ok()) return job->status.code() == Code::kUnavailable ? job->status : undone;
    }
    NOMEN_TRY(connection.Send("RELEASE job", {}, nullptr));
  }
  return {};
}

}  // namespace nomen::store
