// The one path by which a user key leaves.
//
//   1. Authenticate the device and try the policy, so that a refusal costs no extraction.
//   2. Extract, outside any transaction.
//   3. In one transaction: check the policy again, record or compare each digest, and audit.
//   4. Only once that is durable, seal the reply.

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/trust/key_request.h"
#include "server/authority/authority.h"
#include "server/authority/caller.h"
#include "server/authority/context.h"
#include "server/authority/extract.h"
#include "server/authority/standing.h"

namespace nomen::authority {
namespace {

using KeyCaller = Caller<trust::KeyRequest>;

// The other names whose keys a request may have through grants.
using Accesses = std::map<std::string_view, Access>;

Result<Accesses> FindAccesses(Context& context, store::Reader& reader, const Position& position,
                              const trust::Wanted& wanted) {
  const store::HolderRow& holder = position.account.holder;
  Accesses accesses;
  for (const trust::KeyName& key : wanted.keys) {
    const std::string_view name = key.identity.text();
    if (name == holder.identity || accesses.contains(name)) continue;
    NOMEN_ASSIGN(const auto grant, reader.FindGrant(name, holder.identity));
    if (!grant) break;  // The request is lost already.
    NOMEN_ASSIGN(auto access, AccessBy(context, reader, position.moment, *grant, holder));
    if (!access) break;
    accesses.emplace(name, *std::move(access));
  }
  return accesses;
}

Status Allow(const Position& position, const Accesses& accesses, const trust::Wanted& wanted) {
  const auto& [account, moment] = position;
  NOMEN_TRY(CheckAccount(account, moment.now));
  NOMEN_ASSIGN(const Entitlement own, EntitlementOf(moment.bundle(), account.holder, moment.now,
                                                    moment.settings->clock_skew));
  for (const trust::KeyName& key : wanted.keys) {
    const Entitlement* entitlement = nullptr;
    if (key.identity.text() == account.holder.identity) {
      entitlement = &own;
    } else if (const auto access = accesses.find(key.identity.text()); access != accesses.end()) {
      entitlement = &access->second.entitlement;
    }
    NOMEN_TRY(CheckKey(moment.bundle(), account.holder, entitlement, key));
  }
  return {};
}

// The rest of step 1. A device's own keys need no further read.
Status TryPolicy(Context& context, const KeyCaller& caller) {
  const trust::Wanted& wanted = caller.request.wanted();
  const auto is_own = [&](const trust::KeyName& key) {
    return key.identity.text() == caller.subject.identity;
  };
  if (std::ranges::all_of(wanted.keys, is_own)) return Allow(caller.position, {}, wanted);
  return context.Read([&](store::Reader& reader, const Moment&) -> Status {
    NOMEN_ASSIGN(const Accesses accesses, FindAccesses(context, reader, caller.position, wanted));
    return Allow(caller.position, accesses, wanted);
  });
}

// Step 2.
Result<Extracted> ExtractKeys(const Context& context, const Moment& moment,
                              const trust::Wanted& wanted) {
  NOMEN_ASSIGN(Extracted extracted, Extract(*moment.edition, wanted.keys, context.vault()));
  if (!moment.settings->extract_twice) return extracted;
  NOMEN_ASSIGN(const Extracted again, Extract(*moment.edition, wanted.keys, context.vault()));
  std::vector<store::KeyDigest> digests(again.rows.size());
  std::ranges::transform(again.rows, digests.begin(), &store::LedgerRow::digest);
  NOMEN_TRY(CompareDigests(wanted.keys, extracted.rows, digests, "a second extraction"));
  return extracted;
}

// Step 3. It gives the position that the transaction saw.
Result<Position> Record(Context& context, const KeyCaller& caller,
                        const std::vector<store::LedgerRow>& rows) {
  const trust::Wanted& wanted = caller.request.wanted();
  Position position;
  Status same;
  const Status recorded = context.Write([&](store::Transaction& transaction,
                                            const Moment& moment) -> Status {
    NOMEN_ASSIGN(position, Locate(context, transaction, moment, caller.request.device_id()));
    NOMEN_ASSIGN(const Accesses accesses, FindAccesses(context, transaction, position, wanted));
    NOMEN_TRY(Allow(position, accesses, wanted));
    NOMEN_ASSIGN(const auto held, transaction.RecordKeys(rows));
    // Failing also undoes this request's new rows. Whatever made one key wrong may have made
    // them wrong too, and they would then block the right keys for ever.
    same = CompareDigests(wanted.keys, rows, held, "the ledger");
    if (!same.ok()) return same;
    std::vector<Subject> owners;
    for (const auto& [name, access] : accesses) owners.push_back(SubjectOf(access.owner));
    return context.Audit(transaction, moment.now, IssuedRecords(caller.subject, wanted, owners));
  });
  if (!same.ok()) return context.Withhold(caller.subject, same.error());
  if (!recorded.ok()) return context.Refuse(caller.subject, recorded.error());
  return position;
}

}  // namespace

Result<Bytes> Authority::Issue(trust::SignedRequest request) {
  Context& context = *context_;
  NOMEN_ASSIGN(KeyCaller caller, AuthenticateDevice<trust::KeyRequest>(context, request));
  const trust::Wanted& wanted = caller.request.wanted();
  if (const Status allowed = TryPolicy(context, caller); !allowed.ok()) {
    return context.Refuse(caller.subject, allowed.error());
  }
  const Result<Extracted> extracted = ExtractKeys(context, caller.position.moment, wanted);
  if (!extracted.ok()) return context.Withhold(caller.subject, extracted.error());
  // A bare standing gives nothing away, and needs no record.
  if (!wanted.keys.empty() || wanted.endorsement) {
    NOMEN_ASSIGN(caller.position, Record(context, caller, extracted->rows));
  }
  context.counters().keys_issued += wanted.keys.size();
  const StandingParts parts{.endorse = wanted.endorsement ? &caller.key : nullptr,
                            .grants = wanted.keys.empty()};
  NOMEN_ASSIGN(const trust::Standing standing,
               StandingOf(context, caller.position.account, caller.position.moment, parts));
  return caller.request.SealReply(standing, extracted->keys, context.random());
}

}  // namespace nomen::authority
