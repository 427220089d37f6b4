// The outside of a backup: a header in the clear, then numbered blocks that only the storage key
// opens (docs/formats/backup.md).

#ifndef NOMEN_SERVER_BACKUP_CONTAINER_H_
#define NOMEN_SERVER_BACKUP_CONTAINER_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/base/purpose.h"
#include "core/symmetric/aead.h"
#include "nomen/bundle.h"
#include "nomen/stream.h"
#include "server/authority/stored_seal.h"
#include "server/authority/vault.h"

namespace nomen::backup {

inline constexpr Purpose kMagic = "nomen/v1/backup";

// Room for the largest revocation list, bundle and set of generations together.
inline constexpr size_t kMaxBlockSize = size_t{128} << 20;

// Nothing here is authentic until a BlockReader has started with it.
struct Header {
  Fingerprint fingerprint;
  Time made;
  authority::StoredSeal seal;
  Bytes key_box = {};  // BlockWriter fills it in.
};

// Fails with kInvalidInput for what is no backup, and with kDamaged.
Result<Header> ReadHeader(Source& source);

Error Damaged(const std::string& what);

class BlockWriter {
 public:
  // Writes the header.
  static Result<BlockWriter> Start(Header header, const authority::Vault& vault, Random& random,
                                   Sink& sink);

  Status Write(ByteView block);  // It is not empty.
  Status Finish();

 private:
  BlockWriter(const SecretKey& key, Sink& sink) : aead_(key), sink_(&sink) {}
  Status Seal(ByteView block);

  Aead aead_;
  Sink* sink_;
  uint64_t number_ = 0;
};

class BlockReader {
 public:
  // `source` stands just after the header.
  static Result<BlockReader> Start(const Header& header, const authority::Vault& vault,
                                   Source& source);

  // An empty block is the true end of the file. Fails with kDamaged.
  Result<SecretBytes> Read();

 private:
  BlockReader(const SecretKey& key, Source& source) : aead_(key), source_(&source) {}

  Aead aead_;
  Source* source_;
  uint64_t number_ = 0;
};

}  // namespace nomen::backup

#endif  // NOMEN_SERVER_BACKUP_CONTAINER_H_
