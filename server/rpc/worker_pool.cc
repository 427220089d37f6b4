#include "server/rpc/worker_pool.h"

#include <algorithm>
#include <utility>

namespace nomen::rpc {

PoolSize PoolSize::ForThisMachine() {
  // A worker waits for its commit, so there are more of them than cores: the others keep the cores
  // busy meanwhile, and then share the next commit.
  const size_t workers = std::max<size_t>(16, 2 * size_t{std::thread::hardware_concurrency()});
  return {.workers = workers, .queue = 16 * workers};
}

WorkerPool::WorkerPool(PoolSize size) : capacity_(size.workers + size.queue) {
  for (size_t i = 0; i < size.workers; ++i) workers_.emplace_back(&WorkerPool::Work, this);
}

Status WorkerPool::Submit(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (draining_) return Error(Code::kUnavailable, "the authority is stopping", "try again later");
    if (running_ + queue_.size() >= capacity_) {
      return Error(Code::kOverloaded, "the authority is overloaded", "try again in a moment");
    }
    queue_.push_back(std::move(task));
  }
  changed_.notify_one();
  return {};
}

void WorkerPool::Drain() {
  {
    const std::lock_guard lock(mutex_);
    draining_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : std::exchange(workers_, {})) worker.join();
}

void WorkerPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return draining_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const std::function<void()> task = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    lock.unlock();
    task();
    lock.lock();
    --running_;
  }
}

}  // namespace nomen::rpc
