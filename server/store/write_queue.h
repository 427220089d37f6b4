// Group commit: writes that arrive during a commit share the next one.

#ifndef NOMEN_SERVER_STORE_WRITE_QUEUE_H_
#define NOMEN_SERVER_STORE_WRITE_QUEUE_H_

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "nomen/result.h"
#include "server/store/connection.h"
#include "server/store/store.h"

namespace nomen::store {

class WriteQueue {
 public:
  struct Job {
    const std::function<Status(Transaction&)>& work;
    Status status = {};
    bool done = false;
    std::condition_variable turn = {};
  };
  using Batch = std::span<Job* const>;

  // `commit` begins a transaction, calls RunJobs and commits. Its calls never overlap.
  explicit WriteQueue(std::function<Status(Batch)> commit) : commit_(std::move(commit)) {}

  // As Store::Write.
  Status Write(const std::function<Status(Transaction&)>& work);

  // Runs each job in the open transaction, and undoes those that fail. An error means that the
  // transaction is lost.
  static Status RunJobs(Connection& connection, Batch batch);

 private:
  const std::function<Status(Batch)> commit_;
  std::mutex mutex_;
  std::vector<Job*> waiting_;
  bool committing_ = false;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_WRITE_QUEUE_H_
