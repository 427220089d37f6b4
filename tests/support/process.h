// Real programs, run from tests. Any failure to run one ends the test.

#ifndef NOMEN_TESTS_SUPPORT_PROCESS_H_
#define NOMEN_TESTS_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace nomen::test {

struct Command {
  // The first is the program's path.
  std::vector<std::string> arguments;
  // Of the test's own variables, only PATH and those of the sanitizers are passed on.
  std::map<std::string, std::string> environment = {};
  std::string input = {};
  // The working directory, if not the test's.
  os::Path directory = {};
  // Open descriptors to use instead of `input` and the captured output. The caller keeps them.
  int input_descriptor = -1;
  int output_descriptor = -1;
};

struct Outcome {
  int status;  // As a shell has it: 128 plus the number of a fatal signal.
  std::string out;
  std::string err;
  // Resident bytes. Linux counts the forked copy of the test's own heap too, so a test that
  // checks this must itself hold little.
  size_t peak_memory;
};

// So that `EXPECT_EQ(outcome.status, 0) << outcome` says why.
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// A program in the background. It is killed when this is destroyed, or the thread that started
// it ends.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  bool Running();

  // What it has written so far.
  std::string out() const;
  std::string err() const;

  // Waits until its standard error holds `text`. False if it ends first, or after two minutes.
  [[nodiscard]] bool AwaitError(std::string_view text);

  void Signal(int signal);
  Outcome Wait();
  Outcome Stop(int signal = SIGTERM);

 private:
  void Reap(int options);

  os::Descriptor out_;
  os::Descriptor err_;
  pid_t id_ = -1;
  std::optional<int> status_;
  size_t peak_memory_ = 0;
};

// Runs a program to its end.
Outcome RunProgram(const Command& command);

// A program in this build's bin directory. Give the test an add_dependencies on it.
std::string BuiltProgram(std::string_view name);

// A TCP port on 127.0.0.1 that nothing listened on a moment ago.
uint16_t FreePort();

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_PROCESS_H_
