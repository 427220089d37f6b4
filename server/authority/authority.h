// The authority's rules: who is enrolled, and who gets which key. There is no gRPC or SQL here, and
// no state that another daemon on the same store would lack.

#ifndef NOMEN_SERVER_AUTHORITY_AUTHORITY_H_
#define NOMEN_SERVER_AUTHORITY_AUTHORITY_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/trust/exchange.h"
#include "core/trust/invite.h"
#include "nomen/bundle.h"
#include "seal/seal.h"
#include "server/authority/health.h"
#include "server/authority/settings.h"
#include "server/tls/certificates.h"

namespace nomen::authority {

class Context;

struct InviteTerms {
  static constexpr std::chrono::days kMaxLifetime{3650};
  static constexpr uint32_t kMaxPrefetch = 3650;

  std::chrono::seconds lifetime = std::chrono::hours(72);
  // Replaces the identity's allowance, for all of its devices.
  std::optional<uint32_t> prefetch = {};
};

struct Invitation {
  trust::Invite invite;
  Time expires;
};

struct Overview {
  Bundle bundle;
  Time now;
  Condition condition;
  std::optional<store::Counts> counts;  // Nothing if the store cannot be read.
  uint64_t strangers_refused;           // Since this process started.
};

// Thread-safe. Any call that uses the store may fail with kUnavailable, and succeed later.
class Authority {
 public:
  // The bundle is signed afresh this often.
  static constexpr std::chrono::days kSigningInterval{7};

  // Unseals the state that CreateAuthority made, checks its canaries, and signs a new bundle. The
  // store may be an old copy, and a serial from the clock passes those that clients have seen.
  static Result<std::unique_ptr<Authority>> Open(const Environment& environment,
                                                 const seal::Seal& seal, Settings settings);
  ~Authority();

  // The stored one, or the last that was seen if the store cannot be read.
  Bundle CurrentBundle();

  // These give the sealed reply. docs/formats/protocol.md has their refusals.
  Result<Bytes> Enrol(trust::SignedRequest request);
  Result<Bytes> Issue(trust::SignedRequest request);

  // Fails with kInvalidInput for terms past their limits, or an address outside the domains.
  Result<Invitation> Invite(const Identity& identity, const InviteTerms& terms);

  // Records that an administrator is about to profile the daemon.
  Status AuditProfile(std::chrono::seconds duration);

  // For the bundle's TLS name and hosts. It does not use the store.
  Result<tls::ServerCertificate> IssueCertificate() const;

  // Call it every second or so. It signs the bundle when that is due, and finds out whether a
  // store that failed works again, which no request may come to do.
  void Maintain();

  Overview Describe();
  Health& health();

 private:
  Authority(std::unique_ptr<Context> context, store::AuthorityRow boxes);

  // Signs a new bundle if one is due. At a start one always is, and it takes up the settings.
  Status Publish(bool starting);

  const std::unique_ptr<Context> context_;
  // The root and TLS keys are seldom used, and stay in their boxes in between.
  const store::AuthorityRow boxes_;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_AUTHORITY_H_
