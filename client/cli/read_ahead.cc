#include "client/cli/read_ahead.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "os/file.h"

namespace nomen::cli {

std::unique_ptr<ReadAhead> ReadAhead::Start(int descriptor, std::string name) {
  try {
    return std::make_unique<ReadAhead>(descriptor, std::move(name));
  } catch (const std::system_error&) {
    return nullptr;
  }
}

ReadAhead::ReadAhead(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)), thread_([this] { Run(); }) {}

ReadAhead::~ReadAhead() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

Result<size_t> ReadAhead::Read(MutableBytes out) {
  if (rest_.empty()) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return taken_ < filled_ || ended_; });
    if (taken_ == filled_) {
      if (!status_.ok()) return status_.error();
      return size_t{0};
    }
    rest_ = ring_[taken_ % kBlocks].Expose().first(sizes_[taken_ % kBlocks]);
    ++taken_;
    changed_.notify_one();
  }
  const size_t count = std::min(out.size(), rest_.size());
  std::copy_n(rest_.begin(), count, out.begin());
  rest_ = rest_.subspan(count);
  return count;
}

void ReadAhead::Run() {
  std::unique_lock lock(mutex_);
  while (true) {
    // The block that was taken last is still the caller's.
    changed_.wait(lock, [this] { return filled_ - taken_ < kBlocks - 1 || ended_; });
    if (ended_) return;
    lock.unlock();
    const Result<size_t> size =
        os::ReadFully(descriptor_, name_, ring_[filled_ % kBlocks].ExposeForWriting());
    lock.lock();
    if (!size.ok()) status_ = size.error();
    if (size.ok() && *size > 0) {
      sizes_[filled_++ % kBlocks] = *size;
    } else {
      ended_ = true;
    }
    changed_.notify_one();
  }
}

}  // namespace nomen::cli
