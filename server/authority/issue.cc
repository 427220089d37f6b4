// The one path by which a user key leaves.
//
//   1. Authenticate the device and try the policy, so that a refusal costs no extraction.
//   2. Extract, outside any transaction.
//   3. In one transaction: check the policy again, record or compare each digest, and audit.
//   4. Only once that is durable, seal the reply.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/key_request.h"
#include "server/authority/authority.h"
#include "server/authority/context.h"
#include "server/authority/extract.h"

namespace nomen::authority {
namespace {

// A device's account, as it stood at one moment.
struct Position {
  Account account;
  Moment moment;
};

Result<Position> Locate(Context& context, store::Reader& reader, const Moment& moment,
                        const trust::DeviceId& device) {
  NOMEN_ASSIGN(std::optional<Account> account, context.FindAccount(reader, device.bytes));
  if (!account) {
    return Error(Code::kUnauthenticated, "this device is not enrolled with the authority",
                 "ask the authority's operator for an invite");
  }
  return Position{*std::move(account), moment};
}

Status Allow(const Context& context, const Position& position, const trust::Wanted& wanted) {
  const auto& [account, moment] = position;
  const Bundle& bundle = moment.edition->bundle;
  NOMEN_TRY(CheckAccount(account, moment.now));
  NOMEN_ASSIGN(const Period last,
               LastPeriod(bundle, account.holder, moment.now, context.settings().clock_skew));
  return CheckKeys(bundle, account.holder, last, wanted.keys);
}

Error Differs(const trust::KeyName& name) {
  return {Code::kFailed,
          "the key for " + name.identity.text() + " in " + name.period.text() + ", generation " +
              std::to_string(name.generation) + ", differs from the ledger and was withheld",
          "tell the authority's operator"};
}

// Step 3. It gives the position that the transaction saw.
Result<Position> Record(Context& context, const trust::KeyRequest& request, const Subject& subject,
                        const std::vector<store::LedgerRow>& rows) {
  Position position;
  std::optional<Error> difference;
  const Status recorded =
      context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
        NOMEN_ASSIGN(position, Locate(context, transaction, moment, request.device_id()));
        NOMEN_TRY(Allow(context, position, request.wanted()));
        NOMEN_ASSIGN(const auto held, transaction.RecordKeys(rows));
        for (size_t i = 0; i < rows.size(); ++i) {
          if (held[i] == rows[i].digest) continue;
          // Failing also undoes this request's new rows. Whatever made one key wrong may have
          // made them wrong too, and they would then block the right keys for ever.
          difference = Differs(request.wanted().keys[i]);
          return *difference;
        }
        return context.Audit(transaction, moment.now, IssuedRecord(subject, request.wanted()));
      });
  if (difference) {
    context.health().RaiseAlarm(difference->message);
    // The alarm stands whether or not this can be recorded.
    static_cast<void>(context.Write([&](store::Transaction& transaction, const Moment& moment) {
      return context.Audit(transaction, moment.now,
                           FailureRecord(Event::kWithheld, subject, *difference));
    }));
    return *difference;
  }
  if (!recorded.ok()) return context.Refuse(subject, recorded.error());
  return position;
}

}  // namespace

Result<Bytes> Authority::Issue(trust::SignedRequest signed_request) {
  Context& context = *context_;
  const Result<trust::UnverifiedKeyRequest> unverified =
      trust::UnverifiedKeyRequest::Parse(context.edition()->bundle, signed_request);
  if (!unverified.ok()) return context.RefuseStranger(unverified.error());

  Position position;
  const Status located = context.Read([&](store::Reader& reader, const Moment& moment) -> Status {
    NOMEN_ASSIGN(position, Locate(context, reader, moment, unverified->device_id()));
    return {};
  });
  if (!located.ok()) return context.RefuseStranger(located.error());
  const store::DeviceRow& device = position.account.device;
  const Subject subject{device.identity, {device.id.begin(), device.id.end()}};
  NOMEN_ASSIGN(
      const falcon::PublicKey device_key,
      falcon::PublicKey::Parse(position.moment.edition->bundle.contents().params().signatures,
                               device.public_key));
  const Result<trust::KeyRequest> request = unverified->Verify(device_key);
  if (request.code() == Code::kUnauthenticated) return context.RefuseStranger(request.error());
  if (!request.ok()) return context.Refuse(subject, request.error());

  const trust::Wanted& wanted = request->wanted();
  if (const Status allowed = Allow(context, position, wanted); !allowed.ok()) {
    return context.Refuse(subject, allowed.error());
  }
  NOMEN_ASSIGN(const Extracted extracted,
               Extract(*position.moment.edition, wanted.keys, context.vault(), context.health()));
  // A bare standing gives nothing away, and needs no record.
  if (!wanted.keys.empty() || wanted.endorsement) {
    NOMEN_ASSIGN(position, Record(context, *request, subject, extracted.rows));
  }
  NOMEN_ASSIGN(const trust::Standing standing,
               context.StandingOf(position.account, position.moment,
                                  wanted.endorsement ? &device_key : nullptr));
  return request->SealReply(standing, extracted.keys, context.random());
}

}  // namespace nomen::authority
