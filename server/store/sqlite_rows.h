// The store's operations as SQL. The caller begins and ends the transaction.

#ifndef NOMEN_SERVER_STORE_SQLITE_ROWS_H_
#define NOMEN_SERVER_STORE_SQLITE_ROWS_H_

#include "server/store/sqlite_connection.h"
#include "server/store/store.h"

namespace nomen::store {

class SqliteRows final : public Transaction {
 public:
  explicit SqliteRows(SqliteConnection& connection) : connection_(connection) {}

  Found<AuthorityRow> FindAuthority() override;
  Found<DocumentRow> FindDocument(Document kind, uint64_t newer_than) override;
  Found<GenerationRow> FindGeneration(uint32_t number) override;
  Found<HolderRow> FindHolder(std::string_view identity) override;
  Found<DeviceRow> FindDevice(const Digest& id) override;
  Found<InviteRow> FindInvite(uint64_t number) override;
  Result<AuditHead> FindAuditHead(uint64_t replica) override;
  Result<Counts> Count() override;

  Status Put(const AuthorityRow& row) override;
  Status Put(Document kind, const DocumentRow& row) override;
  Status Put(const GenerationRow& row) override;
  Status Put(const HolderRow& row) override;
  Status Put(const DeviceRow& row) override;
  Status Put(const InviteRow& row) override;
  Result<std::vector<KeyDigest>> RecordKeys(std::span<const LedgerRow> rows) override;
  Status Append(const AuditRow& row) override;

 private:
  SqliteConnection& connection_;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SQLITE_ROWS_H_
