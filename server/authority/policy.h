// Who may have what. These are pure functions of authentic rows, and they refuse whatever they do
// not allow.

#ifndef NOMEN_SERVER_AUTHORITY_POLICY_H_
#define NOMEN_SERVER_AUTHORITY_POLICY_H_

#include <chrono>
#include <span>

#include "core/trust/key_request.h"
#include "nomen/bundle.h"
#include "server/store/rows.h"

namespace nomen::authority {

// An enrolled device, and whoever holds its name now.
struct Account {
  store::DeviceRow device;
  store::HolderRow holder;
};

// Whether `invite` may enrol the device with this id. `holder` holds the invite's name now.
Status CheckInvite(const store::InviteRow& invite, const store::HolderRow& holder,
                   const Digest& device, Time now);

// Whether the enrolment still holds.
Status CheckAccount(const Account& account, Time now);

// The earliest period for which the holder's devices may ever have a key.
Result<Period> FirstPeriod(const Bundle& bundle, const store::HolderRow& holder);

// The latest period for which the holder's devices may have a key at `now`.
Result<Period> LastPeriod(const Bundle& bundle, const store::HolderRow& holder, Time now,
                          std::chrono::seconds clock_skew);

// Whether the holder's devices may have all of `keys`. Fails with kTooEarly for a period after
// `last`, and otherwise with kRefused.
Status CheckKeys(const Bundle& bundle, const store::HolderRow& holder, const Period& last,
                 std::span<const trust::KeyName> keys);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_POLICY_H_
