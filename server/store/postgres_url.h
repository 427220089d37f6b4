// A `postgresql://` URL, as libpq reads it. It may hold a password, so no error repeats any of it.

#ifndef NOMEN_SERVER_STORE_POSTGRES_URL_H_
#define NOMEN_SERVER_STORE_POSTGRES_URL_H_

#include <string>
#include <string_view>
#include <utility>

#include "core/base/secret.h"
#include "nomen/result.h"

namespace nomen::store {

class PostgresUrl {
 public:
  static bool HasScheme(std::string_view text);

  // Fails with kInvalidInput.
  static Result<PostgresUrl> Parse(std::string_view text);

  // The user, hosts and database alone.
  const std::string& description() const { return description_; }
  const char* Expose() const { return text_.data(); }

 private:
  PostgresUrl(WipedVector<char> text, std::string description)
      : text_(std::move(text)), description_(std::move(description)) {}

  WipedVector<char> text_;  // With a final zero.
  std::string description_;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_POSTGRES_URL_H_
