// JSON from outside, read with Jansson, which libjose brings.

#ifndef NOMEN_AUTHN_JSON_H_
#define NOMEN_AUTHN_JSON_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "nomen/bytes.h"

struct json_t;

namespace nomen::authn {

// A value, or the absence of one. A question that does not fit its type gets nothing.
class Json {
 public:
  // Nothing unless it is one object, in UTF-8, with no NUL and no key twice: two readers might
  // choose differently between those.
  static std::optional<Json> ParseObject(ByteView text);

  Json operator[](const char* key) const;

  bool present() const { return value_ != nullptr; }
  bool is_true() const;
  // Valid while any Json of the same document lives.
  std::optional<std::string_view> text() const;
  // A number from 0 to the last second of the year 9999, rounded down.
  std::optional<int64_t> seconds() const;
  std::optional<std::vector<Json>> items() const;

 private:
  Json(std::shared_ptr<json_t> document, const json_t* value)
      : document_(std::move(document)), value_(value) {}

  std::shared_ptr<json_t> document_;
  const json_t* value_;
};

}  // namespace nomen::authn

#endif  // NOMEN_AUTHN_JSON_H_
