// A backup as a file or a standard stream.

#ifndef NOMEN_SERVER_CLI_BACKUP_FILE_H_
#define NOMEN_SERVER_CLI_BACKUP_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "nomen/stream.h"
#include "os/staged_file.h"
#include "server/backup/backup.h"
#include "server/cli/output.h"

namespace nomen::daemon_cli {

class BackupInput final : public Source {
 public:
  // "-" is standard input. Fails with kInvalidInput.
  static Result<BackupInput> Open(const std::string& path);

  Result<size_t> Read(MutableBytes out) override;
  // Fails with kInvalidInput for a pipe.
  Status Rewind();

 private:
  BackupInput(os::Descriptor file, std::string name)
      : file_(std::move(file)), name_(std::move(name)) {}

  os::Descriptor file_;
  std::string name_;
};

// Unless Commit succeeds, a file that was named stays as it was.
class BackupOutput final : public Sink {
 public:
  // "-" is standard output. Fails with kInvalidInput for a terminal, and for a file that holds
  // anything but a backup.
  static Result<BackupOutput> Open(const std::string& path);

  Status Write(ByteView bytes) override;
  // Makes it durable. Fails rather than replace another authority's backup.
  Result<backup::Header> Commit();

  uint64_t size() const { return size_; }

 private:
  explicit BackupOutput(os::Path path) : path_(std::move(path)) {}
  Status Stage();
  int descriptor() const { return staged_ ? staged_->descriptor() : direct_.get(); }

  os::Path path_;
  // One of these two.
  os::Descriptor direct_;
  std::unique_ptr<os::StagedFile> staged_;

  std::optional<Fingerprint> replaced_;
  Bytes start_;  // As much as a header may take.
  uint64_t size_ = 0;
};

// What a report says of any backup.
Members DescribeBackup(const backup::Header& header);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_BACKUP_FILE_H_
