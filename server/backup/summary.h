// The first block of a backup: all that is needed to give out keys again, apart from who may have
// them.

#ifndef NOMEN_SERVER_BACKUP_SUMMARY_H_
#define NOMEN_SERVER_BACKUP_SUMMARY_H_

#include <cstdint>
#include <map>

#include "nomen/bundle.h"
#include "nomen/revocations.h"
#include "server/authority/vault.h"
#include "server/store/store.h"

namespace nomen::backup {

struct Summary {
  Bytes root_key_box;
  Bytes tls_key_box;
  Bundle bundle;
  RevocationList revocations;
  std::map<uint32_t, store::GenerationRow> generations = {};  // Those that serve.
  std::map<uint64_t, store::AuditHead> heads = {};            // By chain.
};

Result<Summary> SummaryOf(store::Reader& reader);

Bytes EncodeSummary(const Summary& summary);
Result<Summary> DecodeSummary(ByteView block);

// Opens every secret, runs each master key's canaries, and compares the keys with the bundle.
Status CheckSecrets(const Summary& summary, const authority::Vault& vault);

}  // namespace nomen::backup

#endif  // NOMEN_SERVER_BACKUP_SUMMARY_H_
