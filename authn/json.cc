#include "authn/json.h"

#include <jansson.h>

namespace nomen::authn {

std::optional<Json> Json::ParseObject(ByteView text) {
  if (text.empty()) return std::nullopt;
  const std::shared_ptr<json_t> document(
      json_loadb(AsText(text).data(), text.size(), JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL,
                 nullptr),
      json_decref);
  if (!json_is_object(document.get())) return std::nullopt;
  return Json(document, document.get());
}

Json Json::operator[](const char* key) const { return {document_, json_object_get(value_, key)}; }

bool Json::is_true() const { return json_is_true(value_); }

std::optional<std::string_view> Json::text() const {
  if (!json_is_string(value_)) return std::nullopt;
  return std::string_view(json_string_value(value_), json_string_length(value_));
}

std::optional<int64_t> Json::seconds() const {
  constexpr double kLastSecond = 253402300799;
  if (!json_is_number(value_)) return std::nullopt;
  const double number = json_number_value(value_);
  if (number < 0 || number > kLastSecond) return std::nullopt;
  return static_cast<int64_t>(number);
}

std::optional<std::vector<Json>> Json::items() const {
  if (!json_is_array(value_)) return std::nullopt;
  std::vector<Json> items;
  items.reserve(json_array_size(value_));
  for (size_t i = 0; i < json_array_size(value_); ++i) {
    items.push_back({document_, json_array_get(value_, i)});
  }
  return items;
}

}  // namespace nomen::authn
