// The gate through which every request of an enrolled device comes.

#ifndef NOMEN_SERVER_AUTHORITY_CALLER_H_
#define NOMEN_SERVER_AUTHORITY_CALLER_H_

#include <optional>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/device_request.h"
#include "server/authority/context.h"

namespace nomen::authority {

// A device's account, as it stood at one moment.
struct Position {
  Account account;
  Moment moment;
};

inline Result<Position> Locate(Context& context, store::Reader& reader, const Moment& moment,
                               const trust::DeviceId& device) {
  NOMEN_ASSIGN(std::optional<Account> account, context.FindAccount(reader, moment, device.bytes));
  if (!account) {
    return Error(Code::kUnauthenticated, "this device is not enrolled with the authority",
                 "ask the authority's operator for an invite");
  }
  return Position{*std::move(account), moment};
}

// A device that signed this request, is within its rate, and whose enrolment held at `position`.
template <typename Request>
struct Caller {
  Request request;
  Position position;
  Subject subject;
  falcon::PublicKey key;
};

// Its errors have been counted or recorded, and are ready to send.
template <typename Request>
Result<Caller<Request>> AuthenticateDevice(Context& context, trust::SignedRequest signed_request) {
  const auto unverified =
      trust::Unverified<Request>::Parse(context.edition()->bundle, signed_request);
  if (!unverified.ok()) return context.RefuseStranger(unverified.error());

  Position position;
  const Status located = context.Read([&](store::Reader& reader, const Moment& moment) -> Status {
    NOMEN_ASSIGN(position, Locate(context, reader, moment, unverified->device_id()));
    return {};
  });
  if (!located.ok()) return context.RefuseStranger(located.error());
  const store::DeviceRow& device = position.account.device;
  NOMEN_ASSIGN(falcon::PublicKey key,
               falcon::PublicKey::Parse(position.moment.bundle().contents().params().signatures,
                                        device.public_key));
  Result<Request> request = unverified->Verify(key);
  if (request.code() == Code::kUnauthenticated) return context.RefuseStranger(request.error());

  NOMEN_TRY(context.Throttle(device.id));
  // The device's own holder, so that a successor does not read what a revoked device tries.
  Subject subject{device.identity, {device.id.begin(), device.id.end()}, device.holder};
  if (!request.ok()) return context.Refuse(subject, request.error());
  if (const Status holds = CheckAccount(position.account, position.moment.now); !holds.ok()) {
    return context.Refuse(subject, holds.error());
  }
  return Caller<Request>{*std::move(request), std::move(position), std::move(subject),
                         std::move(key)};
}

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_CALLER_H_
