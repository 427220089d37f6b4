// What the authority's operations share. They reach the store through this, so that no row is
// believed without its MAC and no fault goes unnoticed. Thread-safe.

#ifndef NOMEN_SERVER_AUTHORITY_CONTEXT_H_
#define NOMEN_SERVER_AUTHORITY_CONTEXT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/authority/audit.h"
#include "server/authority/counters.h"
#include "server/authority/edition.h"
#include "server/authority/health.h"
#include "server/authority/policy.h"
#include "server/authority/rate_limiter.h"
#include "server/authority/settings.h"
#include "server/authority/vault.h"

namespace nomen::authority {

using SharedSettings = std::shared_ptr<const Settings>;

// The moment of one transaction.
struct Moment {
  SharedEdition edition;
  SharedSettings settings;
  Time now;

  const Bundle& bundle() const { return edition->bundle; }
  const RevocationList& revocations() const { return edition->revocations; }
};

class Context {
 public:
  Context(const Environment& environment, Settings settings, Vault vault, Bytes root_key_box,
          SharedEdition edition);

  SharedSettings settings() const;
  void set_settings(Settings settings);
  // The latest that this process has seen committed.
  SharedEdition edition() const;

  const Vault& vault() const { return vault_; }
  Time Now() const { return environment_.clock.Now(); }
  Random& random() const { return environment_.random; }
  Log& log() const { return environment_.log; }
  Health& health() { return health_; }
  Counters& counters() { return counters_; }
  // For Replica() and Scrub(). Rows go through Read and Write below.
  store::Store& store() const { return environment_.store; }
  // It is seldom used, and stays in its box in between.
  Result<falcon::PrivateKey> OpenRootKey() const;

  // As those of the store, whose faults go to health(). Callers learn only that there was one, so
  // `work` must not fail with kUnavailable for a reason of its own.
  Status Read(const std::function<Status(store::Reader&, const Moment&)>& work);
  Status Write(const std::function<Status(store::Transaction&, const Moment&)>& work);
  // Brings edition() up to date if the store can be read, and returns it.
  SharedEdition Refresh();

  template <typename Row>
  bool IsAuthentic(const Row& row) const {
    return vault_.IsAuthentic(row);
  }
  // Raises the alarm for a row that is not, and gives the kUnauthenticated to answer with.
  Error Tampered(std::string_view kind, std::string_view name);
  // Both of those in one.
  Status Check(const store::HolderRow& row);
  Status Check(const store::DeviceRow& row);
  Status Check(const store::InviteRow& row);
  Status Check(const store::GrantRow& row);

  // These fail as Tampered does. Holders and devices come as the revocation list amends them
  // (policy.h), so a name that is on the list has a holder even if the store has no row.
  store::Found<store::HolderRow> FindHolder(store::Reader& reader, const Moment& moment,
                                            std::string_view identity);
  store::Found<store::InviteRow> FindInvite(store::Reader& reader, uint64_t number);
  store::Found<Account> FindAccount(store::Reader& reader, const Moment& moment,
                                    const Digest& device);
  // For a name that an authentic row refers to, where a missing holder is tampering too.
  Result<store::HolderRow> HolderOf(store::Reader& reader, const Moment& moment,
                                    std::string_view identity);

  Status Audit(store::Transaction& transaction, Time now, const AuditRecord& record) const;
  Status Audit(store::Transaction& transaction, Time now,
               std::span<const AuditRecord> records) const;

  // Call it once a device's signature has verified. Fails with kOverloaded past the device's rate.
  Status Throttle(const Digest& device);

  // Each records a refusal and returns the error to send. Nobody may fill the disk by being
  // refused, so each has an allowance of records, past which refusals are only counted. That of an
  // enrolled device is its own.
  Error Refuse(const Subject& subject, Error error);
  // Whoever has a certificate or token can make any number of device keys, so it is the identity's.
  Error RefuseApplicant(const Subject& subject, Error error);
  // An invite outlasts its use in mailboxes and scripts, and whoever finds one is not known by it.
  Error RefuseInvite(uint64_t number, const Subject& subject, Error error);
  // Someone unknown has no allowance.
  Error RefuseStranger(Error error);
  // Raises the alarm for a key that came out wrong, and records it if it can.
  Error Withhold(const Subject& subject, Error error);

  // Frees the memory of allowances and rates that are unused.
  void SweepLimits();

 private:
  Result<Moment> Begin(store::Reader& reader);
  Status Noting(Status status);
  // The error to send, or nothing if the allowance is spent.
  std::optional<Error> RecordRefusal(const std::string& allowance, const RateLimiter::Limit& limit,
                                     const Subject& subject, const Error& error);
  Error RefuseKnown(const std::string& allowance, const Subject& subject, Error error);

  const Environment environment_;
  const Vault vault_;
  const Bytes root_key_box_;
  Health health_;
  Counters counters_;
  RateLimiter requests_;
  RateLimiter records_;

  mutable std::mutex mutex_;
  SharedSettings settings_;
  SharedEdition edition_;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_CONTEXT_H_
