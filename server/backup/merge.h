// Adds a backup's rows to a store, which keeps whatever it has that is newer or stricter. No row
// gets a MAC unless it had a right one.

#ifndef NOMEN_SERVER_BACKUP_MERGE_H_
#define NOMEN_SERVER_BACKUP_MERGE_H_

#include <cstdint>
#include <set>
#include <span>

#include "server/authority/vault.h"
#include "server/backup/restore.h"
#include "server/store/store.h"

namespace nomen::backup {

class Merger {
 public:
  // It reads `restored.found`, and counts in the other members.
  Merger(store::Transaction& transaction, const authority::Vault& vault, Time now,
         Restored& restored)
      : transaction_(transaction), vault_(vault), now_(now), restored_(restored) {}

  // In the order of the file.
  template <store::Replaceable Row>
  Status Add(std::span<const Row> rows);
  Status Add(std::span<const store::LedgerRow> rows);
  Status Add(std::span<const store::CheckpointRow> rows);
  Status Add(std::span<const store::AuditRow> rows);

  // Shuts what may have been used or withdrawn without a trace: invites, tokens and grants.
  Status Finish();

 private:
  template <typename Row>
  Status Put(const Row& row);
  Status AddToChain(std::span<const store::AuditRow> rows);

  store::Transaction& transaction_;
  const authority::Vault& vault_;
  const Time now_;
  Restored& restored_;
  std::set<uint64_t> parted_;  // The chains on which the store and the backup disagree.
};

}  // namespace nomen::backup

#endif  // NOMEN_SERVER_BACKUP_MERGE_H_
