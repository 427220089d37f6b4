// Transcripts of the real `nomen`: what a user types, and the output, exit status and files that
// come of it.

#ifndef NOMEN_TESTS_CLI_SHELL_H_
#define NOMEN_TESTS_CLI_SHELL_H_

#include <gmock/gmock.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tests/client/daemon.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace nomen::test {

// An empty working directory, with an empty keyring elsewhere.
class Shell {
 public:
  Shell();

  // Runs a line of bash, in which `nomen` is the one of this build and a pipe fails if any part
  // does.
  Outcome operator()(const std::string& line, std::string input = {}) const;

  // `nomen` by itself, for tests that need its process or its descriptors.
  Command Nomen(std::vector<std::string> arguments) const;

  // Ends the test unless the line succeeds. Gives its standard output.
  std::string Do(const std::string& line) const;

  // Enrols with a key for the next period too, so that a test may run as the period changes.
  void Enroll(const std::string& identity, const Daemon& daemon = Daemon::Shared()) const;

  os::Path home() const { return scratch_ / "home"; }
  os::Path Path(const std::string& name) const { return scratch_ / "work" / name; }
  std::string Read(const std::string& name) const { return Contents(Path(name)); }
  void Write(const std::string& name, std::string_view text) const { Save(Path(name), text); }
  std::set<std::string> Files() const;

 private:
  ScratchDirectory scratch_;
};

// Exit status 0 with this on standard output, and nothing on standard error.
testing::Matcher<const Outcome&> Prints(const testing::Matcher<const std::string&>& out);

// This status with `text` in its error, and nothing on standard output.
testing::Matcher<const Outcome&> Fails(int status, const std::string& text);

struct Pipe {
  Pipe();

  os::Descriptor read_end;
  os::Descriptor write_end;
};

// Waits until the reader of a pipe has taken all that is in it, or has ended.
void AwaitDrained(const Pipe& pipe, Process& reader);

}  // namespace nomen::test

#endif  // NOMEN_TESTS_CLI_SHELL_H_
