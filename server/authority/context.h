// What the authority's operations share. They reach the store through this, so that no row is
// believed without its MAC and no fault goes unnoticed. Thread-safe.

#ifndef NOMEN_SERVER_AUTHORITY_CONTEXT_H_
#define NOMEN_SERVER_AUTHORITY_CONTEXT_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <string_view>

#include "core/trust/exchange.h"
#include "server/authority/audit.h"
#include "server/authority/edition.h"
#include "server/authority/health.h"
#include "server/authority/policy.h"
#include "server/authority/settings.h"
#include "server/authority/vault.h"

namespace nomen::authority {

// The moment of one transaction.
struct Moment {
  SharedEdition edition;
  Time now;
};

class Context {
 public:
  Context(const Environment& environment, Settings settings, Vault vault, SharedEdition edition);

  const Settings& settings() const { return settings_; }
  const Vault& vault() const { return vault_; }
  Time Now() const { return environment_.clock.Now(); }
  Random& random() const { return environment_.random; }
  Log& log() const { return environment_.log; }
  Health& health() { return health_; }

  // The latest that this process has seen committed.
  SharedEdition edition() const;

  // As those of the store, whose faults go to health(). Callers learn only that there was one.
  Status Read(const std::function<Status(store::Reader&, const Moment&)>& work);
  Status Write(const std::function<Status(store::Transaction&, const Moment&)>& work);

  // A row with a wrong MAC raises an alarm, and is kUnauthenticated.
  store::Found<store::HolderRow> FindHolder(store::Reader& reader, std::string_view identity);
  store::Found<store::InviteRow> FindInvite(store::Reader& reader, uint64_t number);
  store::Found<Account> FindAccount(store::Reader& reader, const Digest& device);
  // For a name that an authentic row refers to, where a missing holder is tampering too.
  Result<store::HolderRow> HolderOf(store::Reader& reader, std::string_view identity);

  Status Audit(store::Transaction& transaction, Time now, const AuditRecord& record) const;

  // Records that a known caller was refused, and returns the error to send.
  Error Refuse(const Subject& subject, Error error);
  // An invite outlasts its use in mailboxes and scripts, and whoever finds one is not known by
  // it. So this process records the first refusal of each, and counts the rest.
  Error RefuseInvite(uint64_t number, const Subject& subject, Error error);
  // Counts a refusal of someone unknown, who must not be able to fill the disk. Returns `error`.
  Error RefuseStranger(Error error);
  uint64_t strangers_refused() const { return strangers_refused_; }

  // With an endorsement of `device_key`, unless that is null.
  Result<trust::Standing> StandingOf(const Account& account, const Moment& moment,
                                     const falcon::PublicKey* device_key) const;

 private:
  template <typename Row>
  bool IsForged(const std::optional<Row>& row) const;
  Error Tampered(std::string_view kind, std::string_view name);
  Result<Moment> Begin(store::Reader& reader);
  Status Noting(Status status);

  const Environment environment_;
  const Settings settings_;
  const Vault vault_;
  Health health_;
  std::atomic<uint64_t> strangers_refused_ = 0;

  std::mutex refused_invites_mutex_;
  std::set<uint64_t> refused_invites_;  // Only those that the authority made.

  mutable std::mutex edition_mutex_;
  SharedEdition edition_;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_CONTEXT_H_
