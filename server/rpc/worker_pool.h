// Threads for work that computes or waits for the disk, which gRPC's own threads must not do.

#ifndef NOMEN_SERVER_RPC_WORKER_POOL_H_
#define NOMEN_SERVER_RPC_WORKER_POOL_H_

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "nomen/result.h"

namespace nomen::rpc {

struct PoolSize {
  size_t workers;
  size_t queue;  // Tasks that may wait for a worker.
  // One request may cost a hundred times as much as another, so a count alone would either turn
  // away a burst of cheap ones or keep dear ones waiting until their callers had gone.
  std::chrono::milliseconds wait = std::chrono::seconds(3);
  size_t bytes = size_t{32} << 20;  // Of the requests that wait.

  static PoolSize ForThisMachine();
};

struct Claim {
  size_t bytes = 0;
  bool suspect = false;  // It is taken only while half of every bound is free.
};

// Thread-safe, apart from Drain.
class WorkerPool {
 public:
  explicit WorkerPool(PoolSize size);
  ~WorkerPool() { Drain(); }

  // Never waits. Fails with kOverloaded if the task would pass a bound, and with kUnavailable once
  // draining.
  Status Submit(std::function<void()> task, Claim claim = {});

  // Takes no more tasks, and returns when all that it took have run.
  void Drain();

  size_t depth() const;  // Tasks at work or waiting.
  size_t capacity() const { return size_.workers + size_.queue; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Waiting {
    std::function<void()> task;
    size_t bytes;
    Clock::time_point since;
  };

  bool HasRoom(Claim claim) const;
  void Work();

  const PoolSize size_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Waiting> queue_;
  size_t bytes_ = 0;
  size_t running_ = 0;
  Clock::duration usual_time_{};  // A moving average of how long a task runs.
  bool draining_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_WORKER_POOL_H_
