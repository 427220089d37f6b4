// Reads a passphrase, a PIN or a share from a file, a descriptor or the terminal. None is ever an
// argument or an environment variable, which other processes can see.

#ifndef NOMEN_SEAL_SECRET_INPUT_H_
#define NOMEN_SEAL_SECRET_INPUT_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/base/secret.h"
#include "nomen/result.h"
#include "os/file.h"

namespace nomen::seal {

// With neither member set, it is the terminal.
struct SecretSource {
  os::Path file = {};  // "-" is standard input.
  std::optional<int> descriptor = {};

  bool is_terminal() const { return file.empty() && !descriptor; }
  std::string name() const;  // For messages.
  bool operator==(const SecretSource&) const = default;
};

// Whether this process has a terminal to ask on, whatever its standard streams are.
bool HasTerminal();

// All that the source holds, or one line typed after `prompt` with the echo off. Fails with
// kInvalidInput; if there is no terminal, with `hint`.
Result<SecretBytes> ReadSecret(const SecretSource& source, std::string_view prompt,
                               std::string_view hint);

// The one line of a text in any encoding that core/base/text.h reads, in UTF-8 and without the
// white space at its end. `what` is for errors, such as "passphrase".
Result<SecretBytes> OnlyLineOf(ByteView saved, std::string_view what);

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_SECRET_INPUT_H_
