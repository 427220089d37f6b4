// Where the authority's state lives. Several daemons may share a store, so nothing read from it
// stays true beyond its transaction. tests/server/store_test.cc is the contract.
//
// Every failure of the store itself is kUnavailable, and the same call may succeed later.

#ifndef NOMEN_SERVER_STORE_STORE_H_
#define NOMEN_SERVER_STORE_STORE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "nomen/result.h"
#include "server/store/rows.h"

namespace nomen::store {

template <typename Row>
using Found = Result<std::optional<Row>>;

struct Counts {
  uint64_t identities = 0;
  uint64_t devices = 0;
  uint64_t keys = 0;

  bool operator==(const Counts&) const = default;
};

// One consistent view of the state.
class Reader {
 public:
  virtual ~Reader() = default;

  virtual Found<AuthorityRow> FindAuthority() = 0;
  // Nothing unless its serial is above `newer_than`, so that a cached copy is cheap to check.
  virtual Found<DocumentRow> FindDocument(Document kind, uint64_t newer_than) = 0;
  virtual Found<GenerationRow> FindGeneration(uint32_t number) = 0;
  // The one with the highest number.
  virtual Found<HolderRow> FindHolder(std::string_view identity) = 0;
  virtual Found<DeviceRow> FindDevice(const Digest& id) = 0;
  virtual Found<InviteRow> FindInvite(uint64_t number) = 0;
  virtual Result<AuditHead> FindAuditHead(uint64_t replica) = 0;
  virtual Result<Counts> Count() = 0;
};

// A view that sees its own changes. Put adds a row, or replaces the one with the same key.
class Transaction : public Reader {
 public:
  virtual Status Put(const AuthorityRow& row) = 0;
  virtual Status Put(Document kind, const DocumentRow& row) = 0;
  virtual Status Put(const GenerationRow& row) = 0;
  virtual Status Put(const HolderRow& row) = 0;
  virtual Status Put(const DeviceRow& row) = 0;
  virtual Status Put(const InviteRow& row) = 0;

  // Adds the rows that the ledger lacks, and changes none that it has. Gives the digest that it
  // now holds for each.
  virtual Result<std::vector<KeyDigest>> RecordKeys(std::span<const LedgerRow> rows) = 0;

  // Fails if the replica's chain has that sequence number already.
  virtual Status Append(const AuditRow& row) = 0;
};

// Thread-safe. `work` must return any error that the store gives it, and must not call the store.
class Store {
 public:
  virtual ~Store() = default;

  // Shows `work` committed state only, and returns what it returns.
  virtual Status Read(const std::function<Status(Reader&)>& work) = 0;

  // Runs `work` as if nothing else ran, perhaps on another thread and more than once. On success
  // its changes are durable. If it fails, none of them stays and its error is returned.
  virtual Status Write(const std::function<Status(Transaction&)>& work) = 0;
};

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_STORE_H_
