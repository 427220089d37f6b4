// Randomness and time that a test controls.

#ifndef NOMEN_TESTS_SUPPORT_FAKES_H_
#define NOMEN_TESTS_SUPPORT_FAKES_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <string_view>
#include <utility>

#include "core/symmetric/aes_ctr.h"
#include "core/symmetric/hash.h"
#include "core/symmetric/random.h"
#include "os/clock.h"

namespace nomen::test {

// The same endless stream for the same seed. Thread-safe.
class SeededRandom final : public Random {
 public:
  explicit SeededRandom(std::string_view seed)
      : stream_(std::span<const uint8_t, 32>(Sha512({AsBytes(seed)}).data(), 32)) {}

  Status Fill(MutableBytes out) override {
    const std::lock_guard lock(mutex_);
    stream_.Fill(out);
    return {};
  }

  Bytes Take(size_t size) {
    Bytes bytes(size);
    static_cast<void>(Fill(bytes));
    return bytes;
  }

 private:
  std::mutex mutex_;
  AesCtr stream_;
};

// Gives these bytes and then fails. With none, it is a broken generator.
class FixedRandom final : public Random {
 public:
  explicit FixedRandom(Bytes bytes = {}) : bytes_(std::move(bytes)) {}

  Status Fill(MutableBytes out) override {
    if (out.size() > bytes_.size() - used_) return Error(Code::kFailed, "out of randomness");
    std::ranges::copy(ByteView(bytes_).subspan(used_, out.size()), out.begin());
    used_ += out.size();
    return {};
  }

 private:
  Bytes bytes_;
  size_t used_ = 0;
};

// Stands still until it is moved. Thread-safe.
class FakeClock final : public os::Clock {
 public:
  explicit FakeClock(Time now) : now_(now) {}

  Time Now() const override { return now_; }
  void Set(Time now) { now_ = now; }
  void Advance(std::chrono::seconds by) { now_ = Now() + by; }

 private:
  std::atomic<Time> now_;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_FAKES_H_
