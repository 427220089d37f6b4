#include "server/backup/backup.h"

#include <algorithm>
#include <concepts>
#include <span>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "server/backup/rows.h"

namespace nomen::backup {
namespace {

constexpr size_t kUsualBlockSize = 65536;

template <typename T>
Status WriteTable(store::Reader& reader, BlockWriter& blocks) {
  using Row = T::Row;
  Encoder block;
  NOMEN_TRY(reader.Scan(store::Query<Row>(), [&](const Row& row) -> Status {
    if (block.view().empty()) block.U8(T::kNumber);
    EncodeRow(row, block);
    if (block.view().size() < kUsualBlockSize) return {};
    return blocks.Write(std::exchange(block, {}).view());
  }));
  return block.view().empty() ? Status() : blocks.Write(block.view());
}

Status WriteSnapshot(store::Reader& reader, const authority::Vault& vault,
                     const BackupOptions& options, Time now, Random& random, Sink& sink) {
  NOMEN_ASSIGN(const Summary summary, SummaryOf(reader));
  NOMEN_TRY(CheckSecrets(summary, vault));
  NOMEN_ASSIGN(const store::AuthorityRow row, authority::GetAuthority(reader));
  NOMEN_ASSIGN(const authority::StoredSeal own, authority::SealOf(row));
  NOMEN_ASSIGN(BlockWriter blocks,
               BlockWriter::Start({summary.bundle.fingerprint(), now, options.seal.value_or(own)},
                                  vault, random, sink));
  NOMEN_TRY(blocks.Write(EncodeSummary(summary)));
  NOMEN_TRY(ForEachTable([&]<typename T>(T) { return WriteTable<T>(reader, blocks); }));
  return blocks.Finish();
}

}  // namespace

Status WriteBackup(store::Store& store, const authority::Vault& vault, const BackupOptions& options,
                   Time now, Random& random, Sink& sink) {
  authority::Details details;
  if (options.seal) details.push_back({"seal", std::string(seal::KindName(options.seal->kind))});
  NOMEN_TRY(store.Write([&](store::Transaction& transaction) {
    return authority::AppendAudit(
        transaction, vault, store.Replica(), now,
        authority::ActRecord(authority::Event::kBackedUp, options.by, {}, details));
  }));
  return store.Read([&](store::Reader& reader) {
    return WriteSnapshot(reader, vault, options, now, random, sink);
  });
}

Result<Contents> VerifyBackup(const Header& header, const authority::Vault& vault, Source& source) {
  NOMEN_ASSIGN(BlockReader blocks, BlockReader::Start(header, vault, source));
  NOMEN_ASSIGN(const SecretBytes first, blocks.Read());
  NOMEN_ASSIGN(Summary summary, DecodeSummary(first.Expose()));
  NOMEN_TRY(CheckSecrets(summary, vault));

  Contents contents{std::move(summary)};
  NOMEN_TRY(ReadRows(blocks, [&]<typename Row>(std::span<const Row> rows) {
    if constexpr (std::same_as<Row, store::HolderRow>) contents.holders += rows.size();
    if constexpr (std::same_as<Row, store::DeviceRow>) contents.devices += rows.size();
    if constexpr (std::same_as<Row, store::GrantRow>) contents.grants += rows.size();
    if constexpr (std::same_as<Row, store::LedgerRow>) contents.keys += rows.size();
    if constexpr (std::same_as<Row, store::AuditRow>) contents.audit_records += rows.size();
    if constexpr (store::Replaceable<Row>) {
      for (const Row& row : rows) contents.forged_rows += vault.IsAuthentic(row) ? 0U : 1U;
    }
    return Status();
  }));
  return contents;
}

}  // namespace nomen::backup
