// The rules under "Output" in docs/commands.md.

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <future>

#include "tests/cli/shell.h"
#include "tests/support/messages.h"

namespace nomen::test {
namespace {

using testing::ElementsAre;

class Output : public testing::Test {
 protected:
  Output() {
    sh_.Enroll("me");
    sh_.Write("plain", plain_);
    sh_.Do("nomen encrypt -r me -o message plain");
  }

  void ExpectASignalToLeaveNothing(int signal, size_t files_meanwhile) {
    sh_.Write("out", "old");
    const Pipe pipe;
    Command command = sh_.Nomen({"decrypt", "-o", "out"});
    command.input_descriptor = pipe.read_end.get();
    Process process(command);
    // Once it has taken the last of these, it has written the chunks before.
    const std::string message = sh_.Read("message");
    for (size_t at = 0; at < 200000; at += 4000) {
      Must(os::WriteFully(pipe.write_end.get(), "pipe", AsBytes(message).subspan(at, 4000)));
      AwaitDrained(pipe, process);
    }
    EXPECT_EQ(sh_.Files().size(), files_meanwhile);
    EXPECT_EQ(process.Stop(signal).status, 128 + signal);
    EXPECT_THAT(sh_.Files(), ElementsAre("message", "out", "plain")) << signal;
    EXPECT_EQ(sh_.Read("out"), "old");
  }

  void ExpectOnlySuccessToReplaceTheTarget() {
    sh_.Write("out", "old");
    EXPECT_THAT(sh_("head -c -1 message | nomen decrypt -o out"), Fails(3, "cut short"));
    EXPECT_THAT(sh_("head -c -1 message | nomen decrypt -o new"), Fails(3, "cut short"));
    EXPECT_THAT(sh_("ulimit -f 100; nomen decrypt -o out message"), Fails(1, "cannot write out"));
    EXPECT_THAT(sh_("ulimit -f 100; nomen encrypt -r me -o out plain"), Fails(1, "write out"));
    EXPECT_EQ(sh_.Read("out"), "old");
    EXPECT_THAT(sh_("nomen decrypt -o out message && cmp out plain && stat -c %a out"),
                Prints("600\n"));
    EXPECT_THAT(sh_.Files(), ElementsAre("message", "out", "plain"));
  }

  Shell sh_;
  const std::string plain_ = Pattern(300000);
};

bool HasUnnamedFiles(const os::Path& directory) {
  return os::Descriptor(open(directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600)).valid();
}

// For the calling thread and the programs that it starts, every file system now acts as NFS does.
bool DenyUnnamedFiles() {
  constexpr uint32_t kFlag = O_TMPFILE & ~O_DIRECTORY;
  std::array<sock_filter, 6> rules = {{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_openat},
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args[2])},
      {BPF_JMP | BPF_JSET | BPF_K, 0, 1, kFlag},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EOPNOTSUPP},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog program{rules.size(), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST_F(Output, IsReplacedOnlyOnSuccess) { ExpectOnlySuccessToReplaceTheTarget(); }

TEST_F(Output, SurvivesAnySignal) {
  if (!HasUnnamedFiles(sh_.Path(""))) GTEST_SKIP() << "the scratch file system lacks O_TMPFILE";
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) ExpectASignalToLeaveNothing(signal, 3);
}

TEST_F(Output, IsAsSafeWhereEveryFileNeedsAName) {
  std::async(std::launch::async, [this] {
    ASSERT_TRUE(DenyUnnamedFiles());
    ExpectOnlySuccessToReplaceTheTarget();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1}) {
      ExpectASignalToLeaveNothing(signal, 4);
    }
  }).get();
}

// From 8 MiB on, other threads read and write blocks of 1 MiB, in rings of four.
TEST_F(Output, IsWholeWhenLarge) {
  sh_.Do("seq 3000000 > numbers");
  for (const int size : {8 << 20, (8 << 20) + 1, 9 << 20, (19 << 20) + 12345}) {
    sh_.Do("head -c " + std::to_string(size) + " numbers > large");
    EXPECT_THAT(sh_("nomen encrypt -r me -o m large && nomen decrypt -o out m && cmp out large"),
                Prints(""))
        << size;
  }
}

TEST_F(Output, IsNotMadeWhenALargeInputCannotBeRead) {
  sh_.Do("head -c 9M /dev/zero > large");
  EXPECT_THAT(sh_("nomen encrypt -r me -o out 0>> large"), Fails(1, "cannot read standard input"));
  EXPECT_THAT(sh_.Files(), ElementsAre("large", "message", "plain"));
}

TEST_F(Output, IsNotReplacedWhenALateWriteFails) {
  sh_.Do("head -c 16500K /dev/zero > large; nomen encrypt -r me -o m large; echo old > out");
  // In an early block, in the last whole one, and in the rest.
  for (const std::string kib : {"9000", "16000", "16400"}) {
    EXPECT_THAT(sh_("ulimit -f " + kib + "; nomen decrypt -o out m"), Fails(1, "cannot write out"));
  }
  EXPECT_THAT(sh_("head -c -1 m | nomen decrypt -o out"), Fails(3, "cut short"));
  EXPECT_EQ(sh_.Read("out"), "old\n");
  EXPECT_THAT(sh_.Files(), ElementsAre("large", "m", "message", "out", "plain"));
}

TEST_F(Output, TakesASecondThreadOnlyWhenLargeAndStillLeavesNothing) {
  std::async(std::launch::async, [this] {
    ASSERT_TRUE(DenyUnnamedFiles());
    const Pipe pipe;
    Command command = sh_.Nomen({"encrypt", "-r", "me", "-o", "out"});
    command.input_descriptor = pipe.read_end.get();
    Process process(command);
    const auto threads_after = [&](size_t more) {
      Must(os::WriteFully(pipe.write_end.get(), "pipe", Bytes(more)));
      return std::ranges::distance(
          std::filesystem::directory_iterator("/proc/" + std::to_string(process.id()) + "/task"));
    };
    const auto at_first = threads_after(4 << 20);
    EXPECT_GT(threads_after(8 << 20), at_first);
    EXPECT_EQ(process.Stop(SIGTERM).status, 128 + SIGTERM);
    EXPECT_THAT(sh_.Files(), ElementsAre("message", "plain"));
  }).get();
}

TEST_F(Output, HasTheRightMode) {
  EXPECT_THAT(sh_("umask 0; nomen decrypt -o a message; stat -c %a a"), Prints("600\n"));
  EXPECT_THAT(sh_("chmod 666 a; nomen decrypt -o a message; stat -c %a a"), Prints("600\n"));
  EXPECT_THAT(sh_("umask 027; nomen encrypt -r me -o b; stat -c %a b"), Prints("640\n"));
  EXPECT_THAT(sh_("chmod 604 b; nomen encrypt -r me -o b; stat -c %a b"), Prints("604\n"));
}

TEST_F(Output, IsNeverTheInput) {
  const std::string message = sh_.Read("message");
  sh_.Do("ln message hard && ln -s message soft");
  for (const std::string command : {"nomen decrypt ", "nomen encrypt -r me "}) {
    for (const char* files :
         {"-o message message", "-o ./message ../work/message", "-o hard message",
          "-o soft message", "-o message soft", "-o message < hard", "message >> hard",
          "< message >> soft", "-o /dev/stdout message >> hard", "-o message /dev/stdin < hard"}) {
      EXPECT_THAT(sh_(command + files), Fails(2, "is the same file as the input")) << files;
    }
  }
  EXPECT_TRUE(sh_.Read("message") == message);
  EXPECT_THAT(sh_("nomen encrypt -r me < /dev/null > /dev/null"), Prints(""));
}

TEST_F(Output, GoesThroughASymbolicLink) {
  sh_.Do("mkdir d && echo old > d/real && ln -s real d/inner && ln -s d/inner outer");
  EXPECT_THAT(sh_("nomen decrypt -o outer message && cmp d/real plain && readlink outer d/inner"),
              Prints("d/inner\nreal\n"));
  EXPECT_THAT(sh_("ln -s d/new dangling && nomen decrypt -o dangling message && cmp d/new plain"),
              Prints(""));
  EXPECT_THAT(sh_("ln -s loop loop && nomen decrypt -o loop message"), Fails(1, "symbolic links"));
  EXPECT_THAT(sh_("nomen decrypt -o d message"), Fails(2, "d is a directory"));
  EXPECT_THAT(sh_("nomen decrypt -o absent/out message"), Fails(1, "cannot create absent/out"));
  const std::string longest(255, 'n');
  EXPECT_THAT(sh_("touch " + longest + " && nomen decrypt message -o " + longest), Prints(""));
}

TEST_F(Output, GoesStraightToDevicesPipesAndOpenDescriptors) {
  EXPECT_THAT(sh_("mkfifo p; nomen decrypt -o p message & cmp p plain && wait $! && test -p p"),
              Prints(""));
  EXPECT_THAT(sh_("nomen decrypt -o /dev/stdout message | cmp - plain"), Prints(""));
  EXPECT_THAT(sh_("nomen decrypt -o >(cmp - plain) <(cat message) && wait $!"), Prints(""));
  sh_.Do("echo log > log; nomen decrypt -o /dev/stdout message >> log");
  EXPECT_TRUE(sh_.Read("log") == "log\n" + plain_);
}

TEST_F(Output, ReportsAFullOrClosedDevice) {
  for (const char* line :
       {"nomen decrypt -o /dev/fd/3 message 3> /dev/full", "nomen decrypt message > /dev/full",
        "nomen encrypt -r me > /dev/full", "nomen status > /dev/full"}) {
    EXPECT_THAT(sh_(line), Fails(1, "No space left on device")) << line;
  }
  EXPECT_THAT(sh_("nomen decrypt message >&-"), Fails(1, "cannot write standard output"));
  EXPECT_THAT(sh_("nomen encrypt -r me -o out <&-"), Fails(1, "cannot read standard input"));
  EXPECT_THAT(sh_("nomen encrypt -r ME -o out plain 2>&- && nomen decrypt out | cmp - plain"),
              Prints(""));
}

TEST_F(Output, OnATerminalIsPlainTextOrNothing) {
  const os::Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  ASSERT_TRUE(master.valid() && unlockpt(master.get()) == 0);
  const std::string terminal = ptsname(master.get());
  const os::Descriptor keep_open(open(terminal.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  const auto show = [&](const std::string& text) {
    return sh_("nomen encrypt -r me -o m && nomen decrypt m > " + terminal, text);
  };
  EXPECT_THAT(sh_("nomen encrypt -r me plain > " + terminal), Fails(2, "terminal"));
  EXPECT_THAT(sh_("nomen encrypt -r me plain -o " + terminal), Fails(2, "terminal"));
  EXPECT_THAT(sh_("nomen sign --binary plain > " + terminal), Fails(2, "terminal"));
  for (const std::string& text : {plain_, {"\x1b[2J"}, {"\xc2\x9b"}, {"\xff"}, {"\xc3"}}) {
    EXPECT_THAT(show(text), Fails(2, "not plain text"));
  }

  // The second write starts in the middle of a character.
  const std::string text = std::string(65535, 'a') + "\xc3\xa9\tok";
  std::string shown(text.size(), '\0');
  std::future<void> reader = std::async(std::launch::async, [&] {
    Must(os::ReadFully(master.get(), terminal,
                       {reinterpret_cast<uint8_t*>(shown.data()), shown.size()}));
  });
  const Outcome outcome = show(text);
  EXPECT_THAT(outcome, Prints(""));
  // So that the reader ends either way.
  if (outcome.status != 0) Must(os::WriteFully(keep_open.get(), terminal, AsBytes(text)));
  reader.get();
  EXPECT_TRUE(shown == text);
}

}  // namespace
}  // namespace nomen::test
