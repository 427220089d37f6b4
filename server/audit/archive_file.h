// The file that `nomend audit --archive` writes (docs/formats/archive.md). It holds the records
// with their MACs, so reading it takes no key and verifying it takes the daemon's.

#ifndef NOMEN_SERVER_AUDIT_ARCHIVE_FILE_H_
#define NOMEN_SERVER_AUDIT_ARCHIVE_FILE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "core/symmetric/hash.h"
#include "nomen/bundle.h"
#include "os/file.h"
#include "server/audit/record.h"

namespace nomen::audit {

// Unless Finish succeeds, it removes its file. One that a kill left behind shows as cut short.
class ArchiveWriter {
 public:
  // Fails with kInvalidInput if `path` exists.
  static Result<std::unique_ptr<ArchiveWriter>> Create(const os::Path& path,
                                                       const Fingerprint& authority);
  ArchiveWriter(os::Path path, os::Descriptor file)
      : path_(std::move(path)), file_(std::move(file)) {}
  ~ArchiveWriter();

  Status Add(const Entry& entry);
  // Makes it durable.
  Status Finish();

 private:
  Status WriteBlock();

  const os::Path path_;
  const os::Descriptor file_;
  Bytes block_;
  Digest checksum_ = {};
  bool finished_ = false;
};

// Fails with kInvalidInput for another kind of file, and with kDamaged for one that is cut or does
// not match its checksums.
class ArchiveReader {
 public:
  static Result<ArchiveReader> Open(const os::Path& path);

  const Fingerprint& authority() const { return authority_; }
  // Nothing at the end, after which it must not be called.
  Result<std::optional<Entry>> Next();

 private:
  ArchiveReader(os::Path path, os::Descriptor file, const Fingerprint& authority);
  Status ReadExactly(MutableBytes out);
  Status ReadBlock();
  Error Damaged(const char* how) const;

  os::Path path_;
  os::Descriptor file_;
  Fingerprint authority_;
  Bytes block_;
  size_t used_ = 0;
  Digest checksum_;
};

}  // namespace nomen::audit

#endif  // NOMEN_SERVER_AUDIT_ARCHIVE_FILE_H_
