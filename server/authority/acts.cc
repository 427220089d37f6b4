#include "server/authority/acts.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "server/authority/invite.h"

namespace nomen::authority {

using store::InviteRow;
using store::kNever;
using store::LedgerRow;
using store::Query;

Status CheckListSize(size_t size) {
  if (size <= kMaxListSize) return {};
  return Error(Code::kInvalidInput, "a list may have at most 1,000,000 rows", "split it");
}

Result<std::vector<uint32_t>> SortedOrder(std::span<const Identity> identities) {
  NOMEN_TRY(CheckListSize(identities.size()));
  std::vector<uint32_t> order(identities.size());
  std::iota(order.begin(), order.end(), 0U);
  const auto name = [&](uint32_t place) -> const std::string& { return identities[place].text(); };
  std::ranges::sort(order, {}, name);
  const auto twice = std::ranges::adjacent_find(order, {}, name);
  if (twice == order.end()) return order;
  return Error(Code::kInvalidInput, name(*twice) + " comes twice in the list",
               "remove one; two spellings may be the same name");
}

std::string NameOrCount(std::span<const Identity> identities) {
  if (identities.size() == 1) return identities.front().text();
  return std::to_string(identities.size()) + " identities";
}

Status CheckServed(const Bundle& bundle, const Identity& identity) {
  if (bundle.Serves(identity)) return {};
  return Error(Code::kInvalidInput, identity.text() + " is outside this authority's domains",
               "check the spelling, or add the domain to the configuration and reload");
}

Result<store::HolderRow> AdmitHolder(Context& context, store::Transaction& transaction,
                                     const Moment& moment, const Identity& identity) {
  NOMEN_TRY(CheckServed(moment.bundle(), identity));
  NOMEN_ASSIGN(auto holder, context.FindHolder(transaction, moment, identity.text()));
  if (!holder) {
    holder = context.vault().WithMac(FirstHolder(identity, moment.now));
    NOMEN_TRY(transaction.Put(*holder));
  }
  if (holder->revoked == kNever) return *std::move(holder);
  return Error(
      Code::kRefused, identity.text() + " has been revoked",
      "`nomend invite` gives the name to a new holder, or with --same-holder gives it back");
}

store::Found<LastFetched> FindLastFetched(store::Reader& reader, const Bundle& bundle,
                                          std::string_view identity) {
  NOMEN_ASSIGN(const std::optional<Time> start, reader.FindLastPeriod(identity));
  if (!start) return std::nullopt;
  uint32_t generation = 0;
  NOMEN_TRY(reader.Scan(Query<LedgerRow>().Is(&LedgerRow::identity, identity).Descending().Limit(1),
                        [&](const LedgerRow& row) {
                          generation = row.generation;
                          return Status();
                        }));
  const Result<Period> period = Period::Containing(*start, bundle.period_length());
  if (period.ok() && generation >= 1 && generation <= trust::kMaxGenerations) {
    return LastFetched{generation, *period};
  }
  return Error(Code::kFailed, "the ledger's rows for " + std::string(identity) + " are damaged",
               "restore the authority from a backup");
}

store::Found<Period> FindLastDelivered(store::Reader& reader, const Bundle& bundle,
                                       std::string_view identity) {
  NOMEN_ASSIGN(const std::optional<Time> start, reader.FindLastPeriod(identity));
  if (!start) return std::nullopt;
  const Result<Period> period = Period::Containing(*start, bundle.period_length());
  if (!period.ok()) return std::nullopt;
  return *period;
}

Result<std::vector<uint64_t>> CancelInvitesOf(Context& context, store::Transaction& transaction,
                                              const store::HolderRow& holder, Time now) {
  NOMEN_ASSIGN(std::vector<InviteRow> invites,
               transaction.List(Query<InviteRow>().Is(&InviteRow::identity, holder.identity)));
  std::vector<uint64_t> stopped;
  for (InviteRow& invite : invites) {
    // An altered row enrols nobody as it is, and must not get a right MAC.
    if (!invite.device.empty() || invite.cancelled != kNever || !context.Check(invite).ok())
      continue;
    if (now < invite.expires && !IsCancelled(invite, holder)) stopped.push_back(invite.number);
    invite.cancelled = now;
    NOMEN_TRY(transaction.Put(context.vault().WithMac(std::move(invite))));
  }
  return stopped;
}

}  // namespace nomen::authority
