#include "tests/cli/shell.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <stdexcept>

namespace nomen::test {

using testing::Field;

Shell::Shell() { std::filesystem::create_directory(Path("")); }

Command Shell::Nomen(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), BuiltProgram("nomen"));
  return {.arguments = std::move(arguments),
          .environment = {{"NOMEN_HOME", home()}},
          .directory = Path("")};
}

Outcome Shell::operator()(const std::string& line, std::string input) const {
  Command command = Nomen({});
  command.arguments = {"/bin/bash", "--norc", "-o", "pipefail", "-c", line};
  command.environment["PATH"] = BuiltProgram("") + ":/usr/bin:/bin";
  command.input = std::move(input);
  return RunProgram(command);
}

std::string Shell::Do(const std::string& line) const {
  const Outcome outcome = (*this)(line);
  if (outcome.status != 0) throw std::runtime_error(line + "\n" + outcome.err);
  return outcome.out;
}

void Shell::Enroll(const std::string& identity, const Daemon& daemon) const {
  Do("nomen enroll " + daemon.Invite(identity, 1));
}

std::set<std::string> Shell::Files() const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(Path(""))) {
    names.insert(entry.path().filename());
  }
  return names;
}

testing::Matcher<const Outcome&> Prints(const testing::Matcher<const std::string&>& out) {
  return AllOf(Field("status", &Outcome::status, 0), Field("out", &Outcome::out, out),
               Field("err", &Outcome::err, ""));
}

testing::Matcher<const Outcome&> Fails(int status, const std::string& text) {
  return AllOf(Field("status", &Outcome::status, status), Field("out", &Outcome::out, ""),
               Field("err", &Outcome::err, testing::HasSubstr(text)));
}

Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  read_end = os::Descriptor(ends[0]);
  write_end = os::Descriptor(ends[1]);
}

void AwaitDrained(const Pipe& pipe, Process& reader) {
  int waiting = 0;
  while (ioctl(pipe.read_end.get(), FIONREAD, &waiting) == 0 && waiting > 0 && reader.Running()) {
    sched_yield();
  }
}

}  // namespace nomen::test
