// Where `encrypt`, `decrypt` and `sign` write, by the rules under "Output" in docs/commands.md.

#ifndef NOMEN_CLIENT_CLI_OUTPUT_H_
#define NOMEN_CLIENT_CLI_OUTPUT_H_

#include <memory>
#include <string>
#include <utility>

#include "client/cli/input.h"
#include "client/cli/write_behind.h"
#include "nomen/stream.h"
#include "os/file.h"
#include "os/staged_file.h"

namespace nomen::cli {

enum class Content { kMessage, kArmor, kPlaintext };

// Fails with kInvalidInput if writing to `path` would change a further input of the command.
Status CheckNotOverwritten(const Input& input, const std::string& path);

// Unless Commit succeeds, a file that was named stays as it was.
class Output final : public Sink {
 public:
  // "-" is standard output. Fails with kInvalidInput if it is the input or a directory, or if a
  // message would go to a terminal.
  static Result<Output> Open(const std::string& path, Content content, const Input& input);

  // On a terminal, fails with kInvalidInput for anything but plain text.
  Status Write(ByteView bytes) override;
  Status Commit();

  // Whether nobody sees what is written until Commit.
  bool HoldsBack() const { return staged_ != nullptr; }
  bool IsTerminal() const { return terminal_; }
  bool IsStandardOutput() const;

 private:
  Output(std::string name, os::Descriptor direct);
  Output(std::string name, std::unique_ptr<os::StagedFile> staged)
      : name_(std::move(name)), staged_(std::move(staged)) {}

  static Result<Output> Direct(std::string name, os::Descriptor file, Content content,
                               const Input& input);
  Status WriteAll(ByteView bytes);
  Status WriteStaged(ByteView bytes);

  std::string name_;
  // One of these two.
  os::Descriptor direct_;
  std::unique_ptr<os::StagedFile> staged_;

  size_t staged_size_ = 0;               // Counted only until `behind_` takes over.
  std::unique_ptr<WriteBehind> behind_;  // After `staged_`, so that it ends first.

  bool terminal_ = false;
  WipedVector<uint8_t> unshown_;  // The start of a character that a write cut in two.
};

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_OUTPUT_H_
