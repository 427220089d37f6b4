#include "seal/key_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <string>

#include "core/base/check.h"
#include "seal/box.h"

namespace nomen::seal {
namespace {

constexpr const char* kUseTheRightFile = "use the key file that was made with this state";

}  // namespace

Result<KeyFile> KeyFile::Create(const os::Path& path, Random& random) {
  NOMEN_ASSIGN(const SecretKey key, random.NewKey());
  const os::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.valid()) return os::SystemError("create", path);
  Status written = os::WriteFully(file.get(), path, key.Expose());
  if (written.ok() && fsync(file.get()) != 0) written = os::SystemError("write", path);
  if (!written.ok()) {
    unlink(path.c_str());
    return written.error();
  }
  NOMEN_TRY(os::SyncDirectory(path.has_parent_path() ? path.parent_path() : "."));
  return KeyFile(path);
}

Result<Bytes> KeyFile::Wrap(const SecretKey& key, Random& random) const {
  NOMEN_ASSIGN(const SecretKey own, Read());
  return WrapKey(own, {}, key, random);
}

Result<SecretKey> KeyFile::Unwrap(ByteView wrapped) const {
  NOMEN_ASSIGN(const SecretKey own, Read());
  const std::optional<SecretKey> key = UnwrapKey(own, 0, wrapped);
  if (!key) {
    return Error(Code::kInvalidInput, "the key in " + path_.string() + " does not open the seal",
                 kUseTheRightFile);
  }
  return *key;
}

Result<SecretKey> KeyFile::Read() const {
  const Result<SecretBytes> bytes = os::ReadFile(path_, SecretKey::kSize);
  if (bytes.code() == Code::kFailed) {
    return Error(Code::kInvalidInput, bytes.error().message,
                 std::string(kUseTheRightFile) + "; if it is elsewhere, name it with --seal-key");
  }
  if (!bytes.ok() || bytes->size() != SecretKey::kSize) {
    return Error(Code::kInvalidInput,
                 path_.string() + " is not a seal key, which has exactly 32 bytes",
                 kUseTheRightFile);
  }
  return SecretKey(bytes->Expose().first<SecretKey::kSize>());
}

}  // namespace nomen::seal
