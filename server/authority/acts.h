// What the administrative acts share.

#ifndef NOMEN_SERVER_AUTHORITY_ACTS_H_
#define NOMEN_SERVER_AUTHORITY_ACTS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/authority/context.h"

namespace nomen::authority {

// Fails with kInvalidInput beyond kMaxListSize.
Status CheckListSize(size_t size);

// The places of the names, in ascending order of name, in which an index takes them fastest. Fails
// with kInvalidInput for too many, or for one that comes twice.
Result<std::vector<uint32_t>> SortedOrder(std::span<const Identity> identities);

// For the daemon's log, where an act has one line however long its list is.
std::string NameOrCount(std::span<const Identity> identities);

// Fails with kInvalidInput for an address outside the domains.
Status CheckServed(const Bundle& bundle, const Identity& identity);

// The name's holder; its first, which this stores, if it has none. Fails as CheckServed does, and
// with kRefused if the name is revoked.
Result<store::HolderRow> AdmitHolder(Context& context, store::Transaction& transaction,
                                     const Moment& moment, const Identity& identity);

// Nothing if the ledger has no key of the name. Fails with kFailed if its row makes no sense.
store::Found<LastFetched> FindLastFetched(store::Reader& reader, const Bundle& bundle,
                                          std::string_view identity);
// The same for a report, which such a row must not stand in the way of.
store::Found<Period> FindLastDelivered(store::Reader& reader, const Bundle& bundle,
                                       std::string_view identity);

// Cancels the name's unspent invites, and gives the numbers of those that were still good.
Result<std::vector<uint64_t>> CancelInvitesOf(Context& context, store::Transaction& transaction,
                                              const store::HolderRow& holder, Time now);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_ACTS_H_
