#include "os/program.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "tests/support/results.h"

namespace nomen::os {
namespace {

using test::Must;

// Sets or removes an environment variable while it lives.
class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    Set(value);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { Set(old_ ? old_->c_str() : nullptr); }

  void Set(const char* value) const {
    value == nullptr ? unsetenv(name_) : setenv(name_, value, 1);
  }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

TEST(Program, ExitStatusesAreThoseOfTheManual) {
  EXPECT_EQ(ExitStatusOf(Code::kOk), 0);
  EXPECT_EQ(ExitStatusOf(Code::kFailed), 1);
  EXPECT_EQ(ExitStatusOf(Code::kInvalidInput), 2);
  EXPECT_EQ(ExitStatusOf(Code::kDamaged), 3);
  for (const Code code : {Code::kNoKey, Code::kUnauthenticated, Code::kRefused, Code::kTooEarly}) {
    EXPECT_EQ(ExitStatusOf(code), 4);
  }
  EXPECT_EQ(ExitStatusOf(Code::kUnavailable), 5);
  EXPECT_EQ(ExitStatusOf(Code::kOverloaded), 5);
}

TEST(Program, AReportIsOneLineAndPerhapsAHint) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(Report("nomen", Error(Code::kDamaged, "cut")), 3);
  EXPECT_EQ(Report("nomend", Error(Code::kNoKey, "no\nhint: forged", "try \x1b[2J")), 4);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "nomen: cut\nnomend: no\\x0ahint: forged\nhint: try \\x1b[2J\n");
}

TEST(Program, StateIsFoundByFlagThenVariableThenXdgThenHome) {
  constexpr StateLocation kLocation{"--home", "NOMEN_HOME", "XDG_DATA_HOME", ".local/share",
                                    "nomen"};
  const Variable own("NOMEN_HOME", "own");
  const Variable xdg("XDG_DATA_HOME", "/data");
  const Variable home("HOME", "/home/user");
  EXPECT_EQ(Must(FindStateDirectory("chosen", kLocation)), "chosen");
  EXPECT_EQ(Must(FindStateDirectory("", kLocation)), "own");
  own.Set("");
  EXPECT_EQ(Must(FindStateDirectory("", kLocation)), "/data/nomen");
  xdg.Set("relative");
  EXPECT_EQ(Must(FindStateDirectory("", kLocation)), "/home/user/.local/share/nomen");
  home.Set(nullptr);
  const Result<Path> nowhere = FindStateDirectory("", kLocation);
  ASSERT_EQ(nowhere.code(), Code::kInvalidInput);
  EXPECT_EQ(nowhere.error().hint, "pass --home or set NOMEN_HOME");
}

}  // namespace
}  // namespace nomen::os
