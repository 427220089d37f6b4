#include "core/base/streams.h"

#include "core/base/check.h"
#include "core/base/secret.h"

namespace nomen {

Result<size_t> ReadFully(Source& source, MutableBytes out) {
  size_t filled = 0;
  while (filled < out.size()) {
    NOMEN_ASSIGN(const size_t count, source.Read(out.subspan(filled)));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

Result<uint64_t> CopyAll(Source& source, Sink& sink) {
  WipedVector<uint8_t> block(65536);
  for (uint64_t total = 0;;) {
    NOMEN_ASSIGN(const size_t count, source.Read(block));
    if (count == 0) return total;
    NOMEN_TRY(sink.Write(ByteView(block).first(count)));
    total += count;
  }
}

Result<ByteView> PeekingSource::Peek(size_t size) {
  start_.resize(size);
  NOMEN_ASSIGN(const size_t count, ReadFully(*this, start_));
  start_.resize(count);
  unread_ = BytesSource(start_);
  return ByteView(start_);
}

Result<size_t> PeekingSource::Read(MutableBytes out) {
  NOMEN_ASSIGN(const size_t peeked, unread_.Read(out));
  if (peeked > 0 || ended_) return peeked;
  Result<size_t> count = source_.Read(out);
  failed_ = failed_ || !count.ok();
  ended_ = count.ok() && *count == 0;
  return count;
}

}  // namespace nomen
