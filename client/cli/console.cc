#include "client/cli/console.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "os/file.h"
#include "os/program.h"

namespace nomen::cli {
namespace {

bool HoldsInvite(std::string_view text) {
  constexpr std::string_view kPrefix = "nomen1";
  constexpr size_t kLongerThanAWord = 40;
  const auto is_alphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
  for (; text.size() >= kLongerThanAWord; text.remove_prefix(1)) {
    if (strncasecmp(text.data(), kPrefix.data(), kPrefix.size()) == 0 &&
        std::ranges::all_of(text.substr(0, kLongerThanAWord), is_alphanumeric)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Status PrintResult(std::string_view text) {
  return os::WriteFully(STDOUT_FILENO, "standard output", AsBytes(text));
}

void PrintNotice(std::string_view text, std::string_view hint) {
  PrintError({Code::kOk, std::string(text), std::string(hint)});
}

void PrintWarning(std::string_view text, std::string_view hint) {
  PrintNotice("warning: " + std::string(text), hint);
}

int PrintError(const Error& error) {
  // All of the text goes: the shell may have split the invite, and its pieces may be anywhere.
  if (HoldsInvite(error.message) || HoldsInvite(error.hint)) {
    return os::Report("nomen", {error.code, "an argument looks like an invite, which is a secret",
                                "an invite is only for `nomen enroll INVITE`"});
  }
  return os::Report("nomen", error);
}

}  // namespace nomen::cli
