#include "client/keyring/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "core/base/check.h"

namespace nomen::keyring {
namespace {

constexpr size_t kMostInMemory = size_t{1} << 20;

Error NeedsRoom(const Error& cause) {
  return {cause.code, "cannot hold the message until its signature is checked: " + cause.message,
          "set TMPDIR to a directory that has room for it, or write to a file with -o"};
}

}  // namespace

Status Spool::CreateFile() {
  const char* chosen = secure_getenv("TMPDIR");
  directory_ = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  rest_ = os::Descriptor(open(directory_.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
  if (rest_.valid()) return {};
  std::string name = directory_ / ".nomen-XXXXXX";
  rest_ = os::Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!rest_.valid()) return os::SystemError("create a file in", directory_);
  if (unlink(name.c_str()) != 0) return os::SystemError("remove", name);
  return {};
}

Status Spool::Keep(ByteView bytes) {
  if (!rest_.valid()) {
    if (start_.size() + bytes.size() <= kMostInMemory) return BytesSink(start_).Write(bytes);
    NOMEN_TRY(CreateFile());
  }
  return os::WriteFully(rest_.get(), directory_, bytes);
}

Result<size_t> Spool::Read(MutableBytes out) {
  if (again_.has_value()) {
    NOMEN_ASSIGN(const size_t count, again_->Read(out));
    if (count > 0 || !rest_.valid()) return count;
    return os::ReadFully(rest_.get(), directory_, out);
  }
  NOMEN_ASSIGN(const size_t count, source_.Read(out));
  if (const Status kept = Keep(out.first(count)); !kept.ok()) return NeedsRoom(kept.error());
  return count;
}

Status Spool::Rewind() {
  again_.emplace(start_);
  if (rest_.valid() && lseek(rest_.get(), 0, SEEK_SET) != 0) {
    return NeedsRoom(os::SystemError("read a file in", directory_));
  }
  return {};
}

}  // namespace nomen::keyring
