// Results of any length, printed as they come.

#ifndef NOMEN_SERVER_CLI_REPORT_H_
#define NOMEN_SERVER_CLI_REPORT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "server/cli/output.h"

namespace nomen::daemon_cli {

// As JSON it is one object with an array for each section, and a line for each row. Output that was
// cut short is then not valid JSON. A short report that is not finished prints nothing.
class Report {
 public:
  // `if_lost` is the hint for a failure to print.
  explicit Report(Format format, std::string if_lost = {})
      : json_(format == Format::kJson), if_lost_(std::move(if_lost)) {}

  bool json() const { return json_; }

  void Section(std::string_view name);
  // Whole lines of text, or if json() one object.
  Status Row(std::string_view row);
  Status Row(std::string_view text, const Members& members);
  // The members join the sections in JSON.
  Status Finish(const Members& members = {});

 private:
  Status Flush();

  const bool json_;
  const std::string if_lost_;
  std::string pending_;
  bool in_section_ = false;
  bool has_rows_ = false;
};

// Adds a member whose value is JSON already to what JsonObject gave, which must have another.
std::string WithMember(std::string object, std::string_view name, std::string_view value);

// Remarks of one kind about the names of a list. Only the first few are shown.
class Remarks {
 public:
  void Add(std::string_view line);
  // Counts the rest.
  void Finish() const;

 private:
  static constexpr size_t kShown = 20;
  size_t count_ = 0;
};

// "1 device", "2 devices".
std::string Counted(uint64_t count, std::string_view noun);

std::string TimeText(int64_t seconds);

// For a command that changes nothing: a reader such as `head` may then end it, with no error.
void EndWhenOutputCloses();

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_REPORT_H_
