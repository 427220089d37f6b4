// Reads a file on a thread of its own, so that the cipher does not wait for the kernel's copy.

#ifndef NOMEN_CLIENT_CLI_READ_AHEAD_H_
#define NOMEN_CLIENT_CLI_READ_AHEAD_H_

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "core/base/secret.h"
#include "nomen/stream.h"

namespace nomen::cli {

// For one calling thread.
class ReadAhead final : public Source {
 public:
  // Null if no thread can be had. `descriptor` must outlive this, and be of a regular file: a read
  // from anything else might never return, and the destructor waits for it.
  static std::unique_ptr<ReadAhead> Start(int descriptor, std::string name);

  ReadAhead(int descriptor, std::string name);
  ~ReadAhead() override;

  Result<size_t> Read(MutableBytes out) override;

 private:
  static constexpr size_t kBlockSize = size_t{1} << 20;
  static constexpr size_t kBlocks = 4;

  // On a page, like the file's own, since the kernel's copy can be much slower otherwise.
  struct alignas(4096) Block : Secret<kBlockSize> {};

  void Run();

  const int descriptor_;
  const std::string name_;
  const std::unique_ptr<Block[]> ring_ = std::make_unique<Block[]>(kBlocks);
  ByteView rest_;  // Of the last block that the caller took.

  std::mutex mutex_;
  std::condition_variable changed_;  // At most one of the two threads is ever waiting.
  std::array<size_t, kBlocks> sizes_{};
  uint64_t filled_ = 0;
  uint64_t taken_ = 0;
  bool ended_ = false;  // By the end of the file, an error, or the destructor.
  Status status_;

  std::thread thread_;  // Last, since it uses all the rest.
};

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_READ_AHEAD_H_
