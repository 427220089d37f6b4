// Reads the keys of a TOML file by name and type, and notices those that nobody asked for.

#ifndef NOMEN_SERVER_CONFIG_TABLE_H_
#define NOMEN_SERVER_CONFIG_TABLE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "nomen/result.h"

namespace nomen::config {

// A key that is absent is left alone. The first mistake is kept, and is what ReadToml returns.
class Table {
 public:
  using TakeText = std::function<Status(std::string_view)>;
  using Read = std::function<void(Table&)>;

  virtual ~Table() = default;

  virtual void Text(std::string_view key, const TakeText& take) = 0;
  virtual void List(std::string_view key, const TakeText& take_each) = 0;
  virtual void Number(std::string_view key, uint32_t least, uint32_t most, uint32_t& out) = 0;
  virtual void Switch(std::string_view key, bool& out) = 0;
  virtual void Section(std::string_view key, const Read& read) = 0;        // [key]
  virtual void Sections(std::string_view key, const Read& read_each) = 0;  // [[key]]

  // Call it after the key has been read. A misspelt key is reported in preference to this.
  virtual void Require(std::string_view key) = 0;
};

// Fails with kInvalidInput, and gives the place as `name`:line.
Status ReadToml(std::string_view text, const std::string& name, const Table::Read& read);

}  // namespace nomen::config

#endif  // NOMEN_SERVER_CONFIG_TABLE_H_
