#include "client/cli/write_behind.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/base/check.h"
#include "os/file.h"

namespace nomen::cli {

std::unique_ptr<WriteBehind> WriteBehind::Start(int descriptor, std::string name) {
  try {
    return std::make_unique<WriteBehind>(descriptor, std::move(name));
  } catch (const std::system_error&) {
    return nullptr;
  }
}

WriteBehind::WriteBehind(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)), thread_([this] { Run(); }) {}

WriteBehind::~WriteBehind() {
  if (thread_.joinable()) Join();
}

MutableBytes WriteBehind::Block(uint64_t number) {
  return ring_.ExposeForWriting().subspan(number % kBlocks * kBlockSize, kBlockSize);
}

// The page cache allocates in runs as long as the write. In a virtual machine that hands long free
// runs back to its host, writes of 1 MiB took four times the CPU of these.
Status WriteBehind::WriteOut(ByteView bytes) const {
  constexpr size_t kPiece = size_t{64} << 10;
  for (size_t at = 0; at < bytes.size(); at += kPiece) {
    const ByteView piece = bytes.subspan(at, std::min(kPiece, bytes.size() - at));
    NOMEN_TRY(os::WriteFully(descriptor_, name_, piece));
  }
  return {};
}

Status WriteBehind::Write(ByteView bytes) {
  while (!bytes.empty()) {
    const size_t count = std::min(bytes.size(), kBlockSize - filled_);
    std::ranges::copy(bytes.first(count), Block(submitted_).subspan(filled_).begin());
    bytes = bytes.subspan(count);
    filled_ += count;
    if (filled_ == kBlockSize) NOMEN_TRY(Submit());
  }
  return {};
}

Status WriteBehind::Submit() {
  filled_ = 0;
  std::unique_lock lock(mutex_);
  ++submitted_;
  changed_.notify_one();
  changed_.wait(lock, [this] { return submitted_ - written_ < kBlocks || !status_.ok(); });
  return status_;
}

Status WriteBehind::Finish() {
  Join();
  NOMEN_TRY(status_);
  return WriteOut(Block(submitted_).first(filled_));
}

void WriteBehind::Run() {
  std::unique_lock lock(mutex_);
  while (status_.ok()) {
    changed_.wait(lock, [this] { return written_ < submitted_ || closing_; });
    if (written_ == submitted_) return;
    lock.unlock();
    Status status = WriteOut(Block(written_));
    lock.lock();
    status_ = std::move(status);
    ++written_;
    changed_.notify_one();
  }
}

void WriteBehind::Join() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

}  // namespace nomen::cli
