#include "client/cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/check.h"
#include "os/file.h"

namespace nomen::cli {
namespace {

constexpr std::chrono::milliseconds kInterval{200};

std::string SizeText(uint64_t bytes) {
  constexpr std::array kUnits = {" KiB", " MiB", " GiB", " TiB"};
  size_t unit = 0;
  for (; bytes >= 1024 * 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return std::to_string(bytes / 1024) + "." + std::to_string(bytes % 1024 * 10 / 1024) +
         kUnits[unit];
}

// A job in the background would write over what is being typed.
bool InBackground() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

// A terminal that has gone is no reason to stop the job.
void Draw(const std::string& text) {
  static_cast<void>(os::WriteFully(STDERR_FILENO, "standard error", AsBytes(text)));
}

}  // namespace

Progress::Progress(std::string doing, Input& input, Output* output)
    : doing_(std::move(doing)),
      input_(input),
      output_(output),
      wanted_(isatty(STDERR_FILENO) == 1 && !input.IsTerminal() &&
              (output == nullptr || !output->IsTerminal())),
      total_(input.Remaining()) {}

Result<size_t> Progress::Read(MutableBytes out) {
  NOMEN_ASSIGN(const size_t count, input_.Read(out));
  read_ += count;
  if (count > 0) Update();
  read_all_ = count == 0;
  return count;
}

Status Progress::Write(ByteView bytes) {
  NOMEN_CHECK(output_ != nullptr);
  NOMEN_TRY(output_->Write(bytes));
  written_ += bytes.size();
  Update();
  return {};
}

void Progress::Update() {
  if (!wanted_ || Clock::now() < due_) return;
  due_ = Clock::now() + kInterval;
  if (InBackground()) return;
  // Output that waited for a signature comes only after all of the input.
  std::string line = read_all_ ? "nomen: writing: " + SizeText(written_)
                               : "nomen: " + doing_ + ": " + SizeText(read_);
  if (!read_all_ && total_.has_value() && read_ <= *total_) {
    line += " of " + SizeText(*total_) + " (" + std::to_string(read_ * 100 / *total_) + "%)";
  }
  shown_ = std::max(shown_, line.size());
  line.resize(shown_, ' ');
  Draw("\r" + line);
}

void Progress::Clear() {
  if (shown_ == 0) return;
  Draw(std::string("\r").append(std::exchange(shown_, 0), ' ').append("\r"));
}

}  // namespace nomen::cli
