#include "seal/secret_input.h"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "core/base/check.h"
#include "core/base/printable.h"
#include "core/base/text.h"

namespace nomen::seal {
namespace {

constexpr const char* kTerminal = "/dev/tty";
constexpr size_t kMaxSize = 1 << 20;   // Every share of the largest set, in a mail.
constexpr size_t kMaxLineSize = 4096;  // What Linux's terminals hold.

os::Descriptor OpenTerminal() {
  return os::Descriptor(open(kTerminal, O_RDWR | O_NOCTTY | O_CLOEXEC));
}

// The interrupt key only ends the line meanwhile, so that the echo is back on before it takes
// effect.
Result<SecretBytes> Ask(int terminal, std::string_view prompt) {
  termios usual{};
  if (tcgetattr(terminal, &usual) != 0) return os::SystemError("use", kTerminal);
  const cc_t interrupt = usual.c_cc[VINTR];
  termios quiet = usual;
  quiet.c_lflag = (usual.c_lflag | ICANON) & ~tcflag_t{ECHO | ECHONL | ISIG};
  quiet.c_iflag |= ICRNL;
  quiet.c_cc[VEOL] = interrupt;
  if (tcsetattr(terminal, TCSANOW, &quiet) != 0) return os::SystemError("use", kTerminal);

  Status status = os::WriteFully(terminal, kTerminal, AsBytes(Printable(prompt) + ": "));
  WipedVector<uint8_t> line(kMaxLineSize);
  ssize_t size = -1;
  while (status.ok() && (size = read(terminal, line.data(), line.size())) < 0) {
    if (errno != EINTR) status = os::SystemError("read", kTerminal);
  }
  tcsetattr(terminal, TCSANOW, &usual);
  if (!status.ok()) return status.error();
  NOMEN_TRY(os::WriteFully(terminal, kTerminal, AsBytes("\n")));

  line.resize(static_cast<size_t>(size));
  if (!line.empty() && line.back() == interrupt) {
    static_cast<void>(std::raise(SIGINT));
    return Error(Code::kFailed, "interrupted");
  }
  return SecretBytes(std::move(line));
}

Result<SecretBytes> ReadFrom(const SecretSource& source, std::string_view prompt,
                             std::string_view hint) {
  const std::optional<int> descriptor = source.file == "-" ? STDIN_FILENO : source.descriptor;
  if (descriptor && isatty(*descriptor) == 0) {
    return os::ReadAll(*descriptor, source.name(), kMaxSize);
  }
  if (!descriptor && !source.file.empty()) return os::ReadFile(source.file, kMaxSize);
  const os::Descriptor terminal = OpenTerminal();
  if (!terminal.valid()) {
    return Error(Code::kInvalidInput, "there is no terminal to ask on: " + std::string(prompt),
                 std::string(hint));
  }
  return Ask(terminal.get(), prompt);
}

}  // namespace

std::string SecretSource::name() const {
  if (file == "-") return "standard input";
  if (descriptor) return "descriptor " + std::to_string(*descriptor);
  return file.empty() ? "what was typed" : file.string();
}

bool HasTerminal() { return OpenTerminal().valid(); }

Result<SecretBytes> ReadSecret(const SecretSource& source, std::string_view prompt,
                               std::string_view hint) {
  Result<SecretBytes> secret = ReadFrom(source, prompt, hint);
  if (secret.ok()) return secret;
  return Error(Code::kInvalidInput, secret.error().message, secret.error().hint);
}

Result<SecretBytes> OnlyLineOf(ByteView saved, std::string_view what) {
  const std::string subject = "the " + std::string(what);
  if (saved.empty()) return Error(Code::kInvalidInput, subject + " is empty");
  const Result<Text> text = Text::Decode(saved);
  if (!text.ok()) return Error(Code::kInvalidInput, subject + " is not text", text.error().hint);
  LineReader lines(*text);
  const std::optional<Line> line = lines.Next();
  if (!line) return Error(Code::kInvalidInput, subject + " is empty");
  if (lines.Next()) {
    return Error(Code::kInvalidInput, subject + " has more than one line",
                 "leave nothing else in its file");
  }
  return SecretBytes(AsBytes(line->text));
}

}  // namespace nomen::seal
