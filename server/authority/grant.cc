#include "server/authority/grant.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "server/authority/acts.h"
#include "server/authority/context.h"

namespace nomen::authority {
namespace {

using store::GrantRow;
using store::HolderRow;
using store::kNever;

// Limits a grant to the period of its date and later ones; under `forever`, to that generation.
Status StartAtItsDate(const Moment& moment, GrantRow& grant, bool is_new) {
  const Bundle& bundle = moment.bundle();
  const Time date = is_new ? moment.now : grant.created;
  NOMEN_ASSIGN(const Period period, Period::Containing(date, bundle.period_length()));
  grant.from_time = period.start();
  if (bundle.period_length() != PeriodLength::kForever) return {};
  grant.from_generation = 1;
  for (const trust::Generation& generation : bundle.contents().generations) {
    if (is_new || generation.start <= date) grant.from_generation = generation.number;
  }
  return {};
}

// A device learns all of its grants from one reply.
Status CheckRoom(store::Reader& reader, const std::string& grantee) {
  NOMEN_ASSIGN(
      const uint64_t held,
      reader.Count(
          store::Query<GrantRow>().Is(&GrantRow::grantee, grantee).Is(&GrantRow::ended, kNever)));
  if (held < trust::kMaxGrants) return {};
  return Error(Code::kInvalidInput, grantee + " has 1,024 grants, which is the limit",
               "end one with `nomend ungrant`");
}

// Under both names, so that each side finds it in its history.
Status AuditBoth(Context& context, store::Transaction& transaction, Time now, Event event,
                 const Actor& by, const GrantRow& grant, const Details& more) {
  Details details = {{"name", grant.name}, {"grantee", grant.grantee}};
  details.insert(details.end(), more.begin(), more.end());
  NOMEN_TRY(context.Audit(transaction, now,
                          ActRecord(event, by, {grant.name, {}, grant.name_holder}, details)));
  return context.Audit(transaction, now,
                       ActRecord(event, by, {grant.grantee, {}, grant.grantee_holder}, details));
}

Result<Granted> GrantOne(Context& context, store::Transaction& transaction, const Moment& moment,
                         const Actor& by, const HolderRow& owner, const HolderRow& grantee,
                         bool history) {
  NOMEN_ASSIGN(const auto found, transaction.FindGrant(owner.identity, grantee.identity));
  // An altered row is replaced, and nothing in it is believed.
  const bool in_force = found && context.Check(*found).ok() && !HasEnded(*found, owner, grantee);
  if (!found || found->ended != kNever) NOMEN_TRY(CheckRoom(transaction, grantee.identity));

  // A row that dates from before a holder is not that holder's.
  const Time created = std::max({moment.now, owner.created, grantee.created});
  GrantRow grant = in_force ? *found
                            : GrantRow{.name = owner.identity,
                                       .grantee = grantee.identity,
                                       .name_holder = owner.number,
                                       .grantee_holder = grantee.number,
                                       .created = created};
  grant.suspended = kNever;
  if (history) {
    grant.from_generation = 0;
    grant.from_time = kNever;
  } else if (HasHistory(grant)) {
    NOMEN_TRY(StartAtItsDate(moment, grant, !in_force));
  }
  NOMEN_ASSIGN(
      const Entitlement entitlement,
      EntitlementOf(moment.bundle(), grant, owner, moment.now, moment.settings->clock_skew));
  const bool changed = !in_force || grant != *found;
  if (changed) {
    NOMEN_TRY(transaction.Put(context.vault().WithMac(grant)));
    NOMEN_TRY(AuditBoth(context, transaction, moment.now, Event::kGranted, by, grant,
                        {{"history", history ? "yes" : "no"}}));
  }
  return Granted{entitlement.first_period, changed};
}

// Whether there was a grant to end.
Result<bool> UngrantOne(Context& context, store::Transaction& transaction, Time now,
                        const Actor& by, const Identity& name, const Identity& grantee) {
  NOMEN_ASSIGN(auto grant, transaction.FindGrant(name.text(), grantee.text()));
  if (!grant) return false;
  if (!context.Check(*grant).ok()) {
    grant = GrantRow{.name = name.text(), .grantee = grantee.text(), .created = now};
  }
  if (grant->ended != kNever) return false;
  // The row stays, so that a restore can tell that the grant in a backup has ended.
  grant->ended = now;
  NOMEN_TRY(transaction.Put(context.vault().WithMac(*grant)));
  NOMEN_TRY(AuditBoth(context, transaction, now, Event::kUngranted, by, *grant, {}));
  return true;
}

}  // namespace

Result<std::vector<Granted>> Grant(Context& context, const Actor& by, const Identity& name,
                                   std::span<const Identity> grantees, bool history) {
  NOMEN_TRY(SortedOrder(grantees));
  std::vector<Granted> results;
  NOMEN_TRY(context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
    NOMEN_ASSIGN(const HolderRow owner, AdmitHolder(context, transaction, moment, name));
    for (const Identity& identity : grantees) {
      if (identity == name) {
        return Error(Code::kInvalidInput, name.text() + " needs no grant of its own name");
      }
      NOMEN_ASSIGN(const HolderRow grantee, AdmitHolder(context, transaction, moment, identity));
      NOMEN_ASSIGN(const Granted granted,
                   GrantOne(context, transaction, moment, by, owner, grantee, history));
      results.push_back(granted);
    }
    return {};
  }));
  context.log().Info("granted",
                     {{"name", name.text()}, {"grantee", NameOrCount(grantees)}, {"by", by.name}});
  return results;
}

Result<Ungranted> Ungrant(Context& context, const Actor& by, const Identity& name,
                          std::span<const Identity> grantees) {
  NOMEN_TRY(CheckListSize(grantees.size()));
  Ungranted result;
  NOMEN_TRY(context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
    for (const Identity& grantee : grantees) {
      NOMEN_ASSIGN(const bool existed,
                   UngrantOne(context, transaction, moment.now, by, name, grantee));
      result.existed.push_back(existed);
    }
    NOMEN_ASSIGN(result.last_delivered,
                 FindLastDelivered(transaction, moment.bundle(), name.text()));
    return {};
  }));
  context.log().Info("ungranted",
                     {{"name", name.text()}, {"grantee", NameOrCount(grantees)}, {"by", by.name}});
  return result;
}

}  // namespace nomen::authority
