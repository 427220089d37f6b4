#include "core/base/codec.h"

#include <cstring>

#include "core/base/check.h"

namespace nomen {

Encoder& Encoder::Fixed(ByteView bytes) {
  if (bytes.empty()) return *this;
  const size_t end = bytes_.size();
  bytes_.resize(end + bytes.size());
  std::memcpy(&bytes_[end], bytes.data(), bytes.size());
  return *this;
}

Encoder& Encoder::Integer(uint64_t value, size_t size) {
  NOMEN_CHECK(size == 8 || value >> (8 * size) == 0);
  for (size_t i = size; i-- > 0;) bytes_.push_back(static_cast<uint8_t>(value >> (8 * i)));
  return *this;
}

ByteView Decoder::Fixed(size_t size) {
  if (size > rest_.size()) {
    Fail();
    return {};
  }
  const ByteView field = rest_.first(size);
  rest_ = rest_.subspan(size);
  return field;
}

bool Decoder::Literal(std::string_view text) {
  if (AsText(Fixed(text.size())) != text) Fail();
  return ok_;
}

uint64_t Decoder::Integer(size_t size) {
  uint64_t value = 0;
  for (const uint8_t byte : Fixed(size)) value = value << 8 | byte;
  return value;
}

void Decoder::Fail() {
  ok_ = false;
  rest_ = {};
}

}  // namespace nomen
