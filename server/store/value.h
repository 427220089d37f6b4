// A field as a database holds it.

#ifndef NOMEN_SERVER_STORE_VALUE_H_
#define NOMEN_SERVER_STORE_VALUE_H_

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "nomen/bytes.h"
#include "nomen/period.h"

namespace nomen::store {

// It does not own its bytes. A database's integers are signed, so one of 2^63 or more is held as
// its two's complement.
struct Value {
  enum class Kind : uint8_t { kInteger, kText, kBytes };

  Kind kind = Kind::kInteger;
  int64_t integer = 0;
  ByteView bytes = {};
};

using Values = std::span<const Value>;

inline Value ToValue(uint64_t number) { return {.integer = static_cast<int64_t>(number)}; }
inline Value ToValue(Time time) { return {.integer = time.time_since_epoch().count()}; }
inline Value ToValue(std::string_view text) { return {Value::Kind::kText, 0, AsBytes(text)}; }
inline Value ToValue(ByteView bytes) { return {Value::Kind::kBytes, 0, bytes}; }

// A number too large for its field does not wrap round to one that a MAC might cover.
template <std::unsigned_integral Integer>
void Assign(Integer& field, const Value& value) {
  field = static_cast<Integer>(std::min<uint64_t>(static_cast<uint64_t>(value.integer),
                                                  std::numeric_limits<Integer>::max()));
}
inline void Assign(Time& field, const Value& value) {
  field = Time(std::chrono::seconds(value.integer));
}
inline void Assign(std::string& field, const Value& value) { field = AsText(value.bytes); }
inline void Assign(std::string_view& field, const Value& value) { field = AsText(value.bytes); }
inline void Assign(ByteView& field, const Value& value) { field = value.bytes; }
inline void Assign(Bytes& field, const Value& value) {
  field.assign(value.bytes.begin(), value.bytes.end());
}

// A value of another size reads as zeros, which fail whatever check the true one would pass.
template <size_t N>
void Assign(std::array<uint8_t, N>& field, const Value& value) {
  field = {};
  if (value.bytes.size() == N) std::ranges::copy(value.bytes, field.begin());
}

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_VALUE_H_
