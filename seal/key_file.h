// The seal that needs nobody present: a file of 32 random bytes. What it seals is only as safe as
// that file.

#ifndef NOMEN_SEAL_KEY_FILE_H_
#define NOMEN_SEAL_KEY_FILE_H_

#include <utility>

#include "os/file.h"
#include "seal/seal.h"

namespace nomen::seal {

// Reads the file at each use, and keeps no secret in between.
class KeyFile final : public Seal {
 public:
  explicit KeyFile(os::Path path) : path_(std::move(path)) {}

  // Makes the file, durably and for its owner alone. Fails if anything has that name.
  static Result<KeyFile> Create(const os::Path& path, Random& random);

  Kind kind() const override { return Kind::kKeyFile; }
  Result<Bytes> Wrap(const SecretKey& key, Random& random) const override;
  Result<SecretKey> Unwrap(ByteView wrapped) const override;

 private:
  Result<SecretKey> Read() const;

  os::Path path_;
};

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_KEY_FILE_H_
