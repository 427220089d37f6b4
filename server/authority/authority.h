// The authority's rules: who is enrolled, and who gets which key. There is no gRPC or SQL here, and
// no state that another daemon on the same store would lack.

#ifndef NOMEN_SERVER_AUTHORITY_AUTHORITY_H_
#define NOMEN_SERVER_AUTHORITY_AUTHORITY_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/trust/exchange.h"
#include "nomen/bundle.h"
#include "nomen/revocations.h"
#include "seal/seal.h"
#include "server/authority/audit.h"
#include "server/authority/counters.h"
#include "server/authority/health.h"
#include "server/authority/settings.h"
#include "server/tls/certificates.h"

namespace nomen::authority {

class Context;

struct Overview {
  Bundle bundle;
  RevocationList revocations;
  Time now;
  Condition condition;
  std::optional<store::Counts> counts;  // Nothing if the store cannot be read.
  uint64_t strangers_refused;           // Since this process started.
};

// Thread-safe. Any call that uses the store may fail with kUnavailable, and succeed later.
class Authority {
 public:
  // Unseals the state that CreateAuthority made, checks its canaries, and signs a new bundle. The
  // store may be an old copy, and a serial from the clock passes those that clients have seen.
  static Result<std::unique_ptr<Authority>> Open(const Environment& environment,
                                                 const seal::Seal& seal, Settings settings);
  ~Authority();

  // The stored ones, or the last that were seen if the store cannot be read.
  Bundle CurrentBundle();
  RevocationList CurrentRevocations();
  // The last that were seen, without a call to the store. Maintain keeps them fresh.
  Bundle CachedBundle() const;
  RevocationList CachedRevocations() const;

  // These give the sealed reply. docs/formats/protocol.md has their refusals.
  Result<Bytes> Enrol(trust::SignedRequest request);
  Result<Bytes> Issue(trust::SignedRequest request);
  Result<Bytes> History(trust::SignedRequest request);

  // For administrative acts: invite.h, grant.h, revoke.h, generations.h and listing.h.
  Context& context() { return *context_; }

  // Takes up new settings, and signs a bundle if they change it. On failure the old ones stay.
  Status Reconfigure(Settings settings);

  // Records that an administrator is about to profile the daemon.
  Status AuditProfile(const Actor& by, std::chrono::seconds duration);

  // For the bundle's TLS name and hosts. It does not use the store.
  Result<tls::ServerCertificate> IssueCertificate() const;

  // Call it every second or so. It signs the documents, purges and records counted refusals when
  // those are due, and finds out whether a store that failed works again, which no request may come
  // to do.
  void Maintain();

  Overview Describe();
  Health& health();
  const Counters& counters() const;

 private:
  struct Upkeep;
  Authority(std::unique_ptr<Context> context, Bytes tls_key_box);

  const std::unique_ptr<Context> context_;
  const Bytes tls_key_box_;  // The key is seldom used, and stays in its box in between.
  const std::unique_ptr<Upkeep> upkeep_;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_AUTHORITY_H_
