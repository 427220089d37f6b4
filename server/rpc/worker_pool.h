// Threads for work that computes or waits for the disk, which gRPC's own threads must not do.

#ifndef NOMEN_SERVER_RPC_WORKER_POOL_H_
#define NOMEN_SERVER_RPC_WORKER_POOL_H_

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

  static PoolSize ForThisMachine();
};

class WorkerPool {
 public:
  explicit WorkerPool(PoolSize size);
  ~WorkerPool() { Drain(); }

  // Never waits. Fails with kOverloaded if the queue is full, and with kUnavailable once draining.
  // Thread-safe.
  Status Submit(std::function<void()> task);

  // Takes no more tasks, and returns when all that it took have run.
  void Drain();

 private:
  void Work();

  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  size_t running_ = 0;
  bool draining_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_WORKER_POOL_H_
