// Writes a file on a thread of its own. The kernel takes about as long to accept a block as the
// cipher takes to read and make the next, so the two are done at once.

#ifndef NOMEN_CLIENT_CLI_WRITE_BEHIND_H_
#define NOMEN_CLIENT_CLI_WRITE_BEHIND_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "core/base/secret.h"
#include "nomen/result.h"

namespace nomen::cli {

// For one calling thread.
class WriteBehind {
 public:
  // Large enough that the threads seldom wake each other.
  static constexpr size_t kBlockSize = size_t{1} << 20;

  // Null if no thread can be had. `descriptor` is of a regular file, and must outlive this.
  static std::unique_ptr<WriteBehind> Start(int descriptor, std::string name);

  WriteBehind(int descriptor, std::string name);
  ~WriteBehind();

  // Copies the bytes. An error may be that of an earlier call's bytes.
  Status Write(ByteView bytes);

  // The last call. Only its success says that everything was written.
  Status Finish();

 private:
  static constexpr size_t kBlocks = 4;

  MutableBytes Block(uint64_t number);
  Status WriteOut(ByteView bytes) const;
  Status Submit();
  void Run();
  void Join();

  const int descriptor_;
  const std::string name_;
  SecretBytes ring_{kBlocks * kBlockSize};
  size_t filled_ = 0;  // Of block number `submitted_`, which is the caller's.

  std::mutex mutex_;
  std::condition_variable changed_;  // At most one of the two threads is ever waiting.
  // The blocks from `written_` up to `submitted_` are the thread's.
  uint64_t submitted_ = 0;
  uint64_t written_ = 0;
  bool closing_ = false;
  Status status_;

  std::thread thread_;  // Last, since it uses all the rest.
};

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_WRITE_BEHIND_H_
