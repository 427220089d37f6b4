// Small parts that streams are put together from.

#ifndef NOMEN_CORE_BASE_STREAMS_H_
#define NOMEN_CORE_BASE_STREAMS_H_

#include <cstddef>
#include <cstdint>

#include "nomen/stream.h"

namespace nomen {

// Gives less than it was asked for only at the end of the input.
Result<size_t> ReadFully(Source& source, MutableBytes out);

// To the end of the input. Gives the number of bytes.
Result<uint64_t> CopyAll(Source& source, Sink& sink);

class DiscardingSink final : public Sink {
 public:
  Status Write(ByteView) override { return {}; }
};

// Lets the start of a source be looked at before it is read. It never reads on after the end, as
// a terminal would allow.
class PeekingSource final : public Source {
 public:
  explicit PeekingSource(Source& source) : source_(source) {}

  // The first `size` bytes, or all if there are fewer. Call it once, before Read. The view is valid
  // while this lives.
  Result<ByteView> Peek(size_t size);
  Result<size_t> Read(MutableBytes out) override;

  // Whether the source itself has given an error.
  bool failed() const { return failed_; }

 private:
  Source& source_;
  Bytes start_;
  BytesSource unread_{{}};
  bool ended_ = false;
  bool failed_ = false;
};

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_STREAMS_H_
