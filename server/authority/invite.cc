// Making invites.

#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "server/authority/authority.h"
#include "server/authority/context.h"

namespace nomen::authority {
namespace {

Status CheckTerms(const Bundle& bundle, const Identity& identity, const InviteTerms& terms) {
  if (!bundle.Serves(identity)) {
    return Error(Code::kInvalidInput, identity.text() + " is outside this authority's domains",
                 "check the spelling, or add the domain to the configuration and restart");
  }
  if (terms.lifetime <= std::chrono::seconds(0) || terms.lifetime > InviteTerms::kMaxLifetime) {
    return Error(Code::kInvalidInput, "an invite lasts from 1 second to " +
                                          std::to_string(InviteTerms::kMaxLifetime.count()) +
                                          " days");
  }
  const uint32_t prefetch = terms.prefetch.value_or(0);
  if (prefetch > InviteTerms::kMaxPrefetch) {
    return Error(Code::kInvalidInput, "an identity may prefetch at most " +
                                          std::to_string(InviteTerms::kMaxPrefetch) + " periods");
  }
  if (prefetch > 0 && bundle.period_length() == PeriodLength::kForever) {
    return Error(Code::kInvalidInput,
                 "this authority's keys last for ever, so there is nothing to prefetch");
  }
  return {};
}

// The name's holder under these terms; its first, if it has none.
Result<store::HolderRow> AdmitHolder(Context& context, store::Transaction& transaction,
                                     const Identity& identity, const InviteTerms& terms) {
  NOMEN_ASSIGN(const auto found, context.FindHolder(transaction, identity.text()));
  store::HolderRow holder =
      found.value_or(store::HolderRow{.identity = identity.text(), .number = 1});
  if (holder.revoked != store::kNever) {
    return Error(Code::kRefused, identity.text() + " has been revoked");
  }
  holder.prefetch = terms.prefetch.value_or(holder.prefetch);
  if (holder != found) NOMEN_TRY(transaction.Put(context.vault().WithMac(holder)));
  return holder;
}

}  // namespace

Result<Invitation> Authority::Invite(const Identity& identity, const InviteTerms& terms) {
  Context& context = *context_;
  const Bundle bundle = CurrentBundle();
  NOMEN_ASSIGN(trust::Invite invite,
               trust::Invite::Generate(bundle.contents().addresses.front(), bundle.fingerprint(),
                                       context.random()));
  NOMEN_ASSIGN(
      const Bytes secret_box,
      context.vault().Close(InviteBox(invite.number), invite.secret.Expose(), context.random()));

  Time expires;
  NOMEN_TRY(context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
    NOMEN_TRY(CheckTerms(moment.edition->bundle, identity, terms));
    NOMEN_ASSIGN(const auto taken, transaction.FindInvite(invite.number));
    if (taken) return Error(Code::kFailed, "drew the number of an earlier invite", "try again");
    NOMEN_ASSIGN(const store::HolderRow holder, AdmitHolder(context, transaction, identity, terms));

    expires = moment.now + terms.lifetime;
    const store::InviteRow row{.number = invite.number,
                               .identity = holder.identity,
                               .holder = holder.number,
                               .secret_box = secret_box,
                               .created = moment.now,
                               .expires = expires};
    NOMEN_TRY(transaction.Put(context.vault().WithMac(row)));
    return context.Audit(transaction, moment.now, InvitedRecord(row, holder.prefetch));
  }));
  context.log().Info("invited", {{"identity", identity.text()}, {"expires", FormatTime(expires)}});
  return Invitation{std::move(invite), expires};
}

}  // namespace nomen::authority
