// Who may have what (docs/policy.md). These are pure functions of authentic rows and signed
// documents, and they refuse whatever they do not allow.

#ifndef NOMEN_SERVER_AUTHORITY_POLICY_H_
#define NOMEN_SERVER_AUTHORITY_POLICY_H_

#include <chrono>
#include <cstdint>
#include <optional>

#include "core/trust/exchange.h"
#include "core/trust/key_request.h"
#include "nomen/bundle.h"
#include "nomen/revocations.h"
#include "server/store/rows.h"

namespace nomen::authority {

// An enrolled device, and whoever holds its name now.
struct Account {
  store::DeviceRow device;
  store::HolderRow holder;
};

// A name's holder gets no key of an earlier generation, or of an earlier period.
struct Floor {
  uint32_t generation = 0;            // 0 unless the period is `forever`.
  std::optional<Period> period = {};  // Nothing if it is.

  bool operator==(const Floor&) const = default;
};

// A MAC does not show that a row is the latest, so what the list says against a row counts too. A
// holder from before the name's latest revocation is revoked, and none is below the list's floor.
std::optional<store::HolderRow> Amend(std::optional<store::HolderRow> holder,
                                      const Identity& identity, const RevocationList& list);
store::DeviceRow Amend(store::DeviceRow device, const RevocationList& list, Time now);

// The row of a name that has none, and is not on the list.
store::HolderRow FirstHolder(const Identity& identity, Time now);

// What the ledger says that anyone has fetched of one name.
struct LastFetched {
  uint32_t generation;
  Period period;
};

// The time to record for revoking `holder` now. Rows and the list are compared by it, so it passes
// the clock by a second where that is needed to put it after what came before.
Time RevocationTime(const Bundle& bundle, const store::HolderRow& holder, Time now);

// The start of a generation that is made now. It is no earlier than the revocations that came
// before it, so that under `forever` it serves those names' next holders.
Time RotationTime(const Bundle& bundle, const RevocationList& list, Time now);

// Who holds a revoked name once it is invited again.
Result<store::HolderRow> NextHolder(const Bundle& bundle, const store::HolderRow& revoked,
                                    const std::optional<LastFetched>& fetched, bool same_holder,
                                    Time now);

std::optional<Floor> FloorOf(const Bundle& bundle, const store::HolderRow& holder);

// Whether `invite` may enrol the device with this id. `holder` holds the invite's name now.
Status CheckInvite(const store::InviteRow& invite, const store::HolderRow& holder,
                   const Digest& device, Time now);
bool IsCancelled(const store::InviteRow& invite, const store::HolderRow& holder);

// Whether the enrolment still holds.
Status CheckAccount(const Account& account, Time now);
bool IsRevoked(const Account& account);

// Whether the grant has ended, given who holds each of its names now. It may still be suspended.
bool HasEnded(const store::GrantRow& grant, const store::HolderRow& name,
              const store::HolderRow& grantee);

// Whether it reaches back as far as the name's holder does.
bool HasHistory(const store::GrantRow& grant);

// The keys of one name that a device may have now.
struct Entitlement {
  uint32_t first_generation;
  Period first_period;
  Period last_period;
  const char* why_no_earlier;  // For a refusal.
};

// A holder's own.
Result<Entitlement> EntitlementOf(const Bundle& bundle, const store::HolderRow& holder, Time now,
                                  std::chrono::seconds clock_skew);
// What a grant in force gives of the keys of `name`.
Result<Entitlement> EntitlementOf(const Bundle& bundle, const store::GrantRow& grant,
                                  const store::HolderRow& name, Time now,
                                  std::chrono::seconds clock_skew);

// `entitlement` is that to the key's name, or null if `holder` has none. Fails with kTooEarly for a
// key that waiting would allow, and otherwise with kRefused.
Status CheckKey(const Bundle& bundle, const store::HolderRow& holder,
                const Entitlement* entitlement, const trust::KeyName& key);

// Whether the row of a device whose enrolment has ended may be forgotten.
bool MayPurge(const Bundle& bundle, const store::DeviceRow& device, Time now);
inline constexpr std::chrono::days kPurgeDelay{7};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_POLICY_H_
