// Where messages and plaintexts come from and go to. Implement these for files, sockets or queues.
// A call that is given one uses it on the calling thread alone, keeps no reference to it, and
// returns its errors unchanged.

#ifndef NOMEN_STREAM_H_
#define NOMEN_STREAM_H_

#include <algorithm>
#include <cstddef>

#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen {

class Source {
 public:
  virtual ~Source() = default;

  // Waits for at least one byte, puts what there is at the start of `out`, and says how much that
  // was. 0 means the end of the input. `out` is never empty.
  virtual Result<size_t> Read(MutableBytes out) = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;

  // Takes all of `bytes`, which are valid only during the call.
  virtual Status Write(ByteView bytes) = 0;
};

// Reads bytes that outlive it.
class BytesSource final : public Source {
 public:
  explicit BytesSource(ByteView bytes) : rest_(bytes) {}

  Result<size_t> Read(MutableBytes out) override {
    const size_t count = std::min(out.size(), rest_.size());
    std::copy_n(rest_.begin(), count, out.begin());
    rest_ = rest_.subspan(count);
    return count;
  }

 private:
  ByteView rest_;
};

// Appends to bytes that outlive it.
class BytesSink final : public Sink {
 public:
  explicit BytesSink(Bytes& bytes) : bytes_(bytes) {}

  Status Write(ByteView bytes) override {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    return {};
  }

 private:
  Bytes& bytes_;
};

}  // namespace nomen

#endif  // NOMEN_STREAM_H_
