// Where the daemon says what it does. Nothing passed here may be a secret.

#ifndef NOMEN_SERVER_AUTHORITY_LOG_H_
#define NOMEN_SERVER_AUTHORITY_LOG_H_

#include <initializer_list>
#include <string_view>

namespace nomen::authority {

// Thread-safe.
class Log {
 public:
  enum class Level { kInfo, kWarning, kError };

  struct Field {
    std::string_view name;
    std::string_view value;
  };
  using Fields = std::initializer_list<Field>;

  virtual ~Log() = default;

  // `message` is the same for every event of a kind, and `fields` hold what varies.
  virtual void Write(Level level, std::string_view message, Fields fields) = 0;

  void Info(std::string_view message, Fields fields = {}) { Write(Level::kInfo, message, fields); }
  void Warn(std::string_view message, Fields fields = {}) {
    Write(Level::kWarning, message, fields);
  }
  void Error(std::string_view message, Fields fields = {}) {
    Write(Level::kError, message, fields);
  }
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_LOG_H_
