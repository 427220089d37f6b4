#include "server/rpc/worker_pool.h"

#include <algorithm>
#include <utility>

namespace nomen::rpc {

PoolSize PoolSize::ForThisMachine() {
  // A worker waits for its commit, so there are more of them than cores: the others keep the cores
  // busy meanwhile, and then share the next commit.
  const size_t workers = std::max<size_t>(16, 2 * size_t{std::thread::hardware_concurrency()});
  return {.workers = workers, .queue = 1024};
}

WorkerPool::WorkerPool(PoolSize size) : size_(size) {
  for (size_t i = 0; i < size.workers; ++i) workers_.emplace_back(&WorkerPool::Work, this);
}

Status WorkerPool::Submit(std::function<void()> task, Claim claim) {
  {
    const std::lock_guard lock(mutex_);
    if (draining_) return Error(Code::kUnavailable, "the authority is stopping", "try again later");
    if (!HasRoom(claim)) {
      return Error(Code::kOverloaded, "the authority is overloaded", "try again in a moment");
    }
    queue_.push_back({std::move(task), claim.bytes, Clock::now()});
    bytes_ += claim.bytes;
  }
  changed_.notify_one();
  return {};
}

bool WorkerPool::HasRoom(Claim claim) const {
  if (running_ + queue_.size() < size_.workers) return true;
  const size_t ahead = running_ + queue_.size() - size_.workers;
  const unsigned parts = claim.suspect ? 2 : 1;
  if (ahead >= size_.queue / parts || bytes_ + claim.bytes > size_.bytes / parts) return false;
  if (queue_.empty()) return true;
  // The average lags behind a change, such as a store that hangs; the oldest task's wait does not.
  const Clock::duration expected = usual_time_ * static_cast<Clock::rep>(ahead / size_.workers);
  return std::max(expected, Clock::now() - queue_.front().since) < size_.wait / parts;
}

void WorkerPool::Drain() {
  {
    const std::lock_guard lock(mutex_);
    draining_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : std::exchange(workers_, {})) worker.join();
}

size_t WorkerPool::depth() const {
  const std::lock_guard lock(mutex_);
  return running_ + queue_.size();
}

void WorkerPool::Work() {
  constexpr int kTasksAveraged = 16;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return draining_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const Waiting next = std::move(queue_.front());
    queue_.pop_front();
    bytes_ -= next.bytes;
    ++running_;
    lock.unlock();
    const Clock::time_point began = Clock::now();
    next.task();
    const Clock::duration taken = Clock::now() - began;
    lock.lock();
    --running_;
    usual_time_ += (taken - usual_time_) / kTasksAveraged;
  }
}

}  // namespace nomen::rpc
