// Writing and checking a backup (docs/custody.md). Memory does not grow with the number of rows.

#ifndef NOMEN_SERVER_BACKUP_BACKUP_H_
#define NOMEN_SERVER_BACKUP_BACKUP_H_

#include <cstdint>
#include <optional>

#include "nomen/stream.h"
#include "server/authority/audit.h"
#include "server/authority/stored_seal.h"
#include "server/backup/container.h"
#include "server/backup/summary.h"

namespace nomen::backup {

struct BackupOptions {
  authority::Actor by = {};
  // What the backup opens with, in place of the store's own seal. It wraps the same storage key.
  std::optional<authority::StoredSeal> seal = {};
};

// Records the act in the audit log, and then writes one snapshot, during which others may write to
// the store. Fails rather than make a backup whose keys would not load.
Status WriteBackup(store::Store& store, const authority::Vault& vault, const BackupOptions& options,
                   Time now, Random& random, Sink& sink);

struct Contents {
  Summary summary;
  uint64_t holders = 0;
  uint64_t devices = 0;
  uint64_t grants = 0;
  uint64_t keys = 0;
  uint64_t audit_records = 0;
  uint64_t forged_rows = 0;  // Their MACs were wrong in the store already.
};

// Reads all that follows the header, and loads each master key.
Result<Contents> VerifyBackup(const Header& header, const authority::Vault& vault, Source& source);

}  // namespace nomen::backup

#endif  // NOMEN_SERVER_BACKUP_BACKUP_H_
