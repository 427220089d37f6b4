// Holds ciphertext that must be read twice. It is a private copy, so nobody can change it between
// the two readings, as they could the file that it came from.

#ifndef NOMEN_CLIENT_KEYRING_SPOOL_H_
#define NOMEN_CLIENT_KEYRING_SPOOL_H_

#include <optional>

#include "nomen/stream.h"
#include "os/file.h"

namespace nomen::keyring {

// The first MiB stays in memory. The rest goes to a file with no name, in $TMPDIR or /tmp.
class Spool final : public Source {
 public:
  explicit Spool(Source& source) : source_(source) {}

  Result<size_t> Read(MutableBytes out) override;

  // From now on, Read gives again what it has given so far, and no more. Call it once.
  Status Rewind();

 private:
  Status Keep(ByteView bytes);
  Status CreateFile();

  Source& source_;
  Bytes start_;
  os::Path directory_;
  os::Descriptor rest_;
  std::optional<BytesSource> again_;  // Of `start_`, after Rewind.
};

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_SPOOL_H_
