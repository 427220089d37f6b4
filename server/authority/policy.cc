#include "server/authority/policy.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"

namespace nomen::authority {
namespace {

using store::kNever;

Error NeedsNewInvite(std::string why) {
  return {Code::kRefused, std::move(why), "ask the authority's operator for a new invite"};
}

Status CheckKey(const Bundle& bundle, const store::HolderRow& holder, const Period& last,
                const trust::KeyName& key) {
  const auto refuse = [&](const std::string& why, Code code = Code::kRefused,
                          std::string hint = {}) {
    return Error(code,
                 "no key for " + key.identity.text() + " in " + key.period.text() + ": " + why,
                 std::move(hint));
  };
  if (key.identity.text() != holder.identity) {
    return refuse("this device is enrolled as " + holder.identity);
  }
  const trust::Generation* generation = bundle.contents().FindGeneration(key.generation);
  if (generation == nullptr || generation->state != trust::GenerationState::kServing) {
    return refuse("generation " + std::to_string(key.generation) + " is not serving");
  }
  if (key.period.length() != bundle.period_length()) {
    return refuse("this authority's period is " +
                  std::string(PeriodLengthName(bundle.period_length())));
  }
  NOMEN_ASSIGN(const Period first, Period::Containing(generation->start, bundle.period_length()));
  if (key.period < first) {
    return refuse("generation " + std::to_string(key.generation) + " began in " + first.text());
  }
  if (key.generation < holder.floor_generation || key.period.start() < holder.floor_time) {
    return refuse("the name had another holder then");
  }
  if (key.period > last) {
    return refuse("that period starts on " + FormatDate(key.period.start()), Code::kTooEarly,
                  "try again then");
  }
  return {};
}

}  // namespace

Status CheckInvite(const store::InviteRow& invite, const store::HolderRow& holder,
                   const Digest& device, Time now) {
  if (invite.cancelled != kNever || holder.revoked != kNever || invite.holder != holder.number) {
    return NeedsNewInvite("this invite has been cancelled");
  }
  if (!invite.device.empty()) {
    // The reply may have been lost, so the device that spent it may ask again at any time.
    if (std::ranges::equal(invite.device, device)) return {};
    return NeedsNewInvite("this invite has been used by another device");
  }
  if (now >= invite.expires) {
    return NeedsNewInvite("this invite expired at " + FormatTime(invite.expires));
  }
  return {};
}

Status CheckAccount(const Account& account, Time now) {
  const auto& [device, holder] = account;
  if (device.revoked != kNever || holder.revoked != kNever || device.holder != holder.number) {
    return NeedsNewInvite("this device of " + device.identity + " has been revoked");
  }
  if (device.expires != kNever && now >= device.expires) {
    return Error(Code::kRefused, "this device's enrolment ended at " + FormatTime(device.expires),
                 "enrol it again");
  }
  return {};
}

Result<Period> FirstPeriod(const Bundle& bundle, const store::HolderRow& holder) {
  const Time earliest = std::max(bundle.contents().generations.front().start, holder.floor_time);
  NOMEN_ASSIGN(const Period period, Period::Containing(earliest, bundle.period_length()));
  return period.After(period.start() < holder.floor_time ? 1 : 0);
}

Result<Period> LastPeriod(const Bundle& bundle, const store::HolderRow& holder, Time now,
                          std::chrono::seconds clock_skew) {
  NOMEN_ASSIGN(const Period current, Period::Containing(now + clock_skew, bundle.period_length()));
  return current.After(holder.prefetch);
}

Status CheckKeys(const Bundle& bundle, const store::HolderRow& holder, const Period& last,
                 std::span<const trust::KeyName> keys) {
  for (const trust::KeyName& key : keys) NOMEN_TRY(CheckKey(bundle, holder, last, key));
  return {};
}

}  // namespace nomen::authority
