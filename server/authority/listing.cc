#include "server/authority/listing.h"

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "server/authority/context.h"

namespace nomen::authority {
namespace {

using store::DeviceRow;
using store::GrantRow;
using store::HolderRow;
using store::InviteRow;
using store::kNever;
using store::Query;

constexpr size_t kPageSize = 512;

std::optional<Time> UnlessNever(Time time) {
  return time == kNever ? std::nullopt : std::optional(time);
}

std::string_view ProofName(uint8_t type) {
  constexpr auto kNames = std::to_array<std::string_view>({"invite", "certificate", "oidc"});
  return type >= 1 && type <= kNames.size() ? kNames[type - 1] : "unknown";
}

// Makes the entries of one page.
class Page {
 public:
  Page(Context& context, store::Reader& reader, const Moment& moment)
      : context_(context), reader_(reader), moment_(moment) {}

  // Nothing for any but the name's latest holder.
  store::Found<IdentityEntry> EntryOf(const HolderRow& row) {
    NOMEN_ASSIGN(const auto latest, reader_.FindHolder(row.identity));
    if (latest && latest->number != row.number) return std::nullopt;
    const bool authentic = context_.Check(row).ok();
    HolderRow holder = row;
    if (authentic) {
      NOMEN_ASSIGN(const Identity identity, Identity::ParseCanonical(row.identity));
      holder = *Amend(row, identity, moment_.revocations());
    }
    State state = holder.revoked == kNever ? State::kActive : State::kRevoked;
    if (!authentic) state = State::kAltered;
    return IdentityEntry{holder.identity,
                         state,
                         holder.number,
                         holder.prefetch,
                         FloorOf(moment_.bundle(), holder),
                         UnlessNever(holder.revoked),
                         holder.issuer,
                         holder.subject};
  }

  store::Found<DeviceEntry> EntryOf(const DeviceRow& row) {
    DeviceEntry entry{{row.id},
                      row.identity,
                      State::kAltered,
                      ProofName(row.proof_type),
                      row.enrolled,
                      UnlessNever(row.expires),
                      UnlessNever(row.revoked)};
    NOMEN_ASSIGN(auto holder, HolderIfSound(row, row.identity));
    if (!holder) return entry;
    const Account account{Amend(row, moment_.revocations(), moment_.now), *std::move(holder)};
    entry.state = CheckAccount(account, moment_.now).ok() ? State::kActive : State::kExpired;
    if (IsRevoked(account)) entry.state = State::kRevoked;
    return entry;
  }

  store::Found<InviteEntry> EntryOf(const InviteRow& row) {
    InviteEntry entry{row.number, row.identity, State::kAltered, row.created, row.expires};
    NOMEN_ASSIGN(const auto holder, HolderIfSound(row, row.identity));
    if (!holder) return entry;
    entry.state = moment_.now < row.expires ? State::kActive : State::kExpired;
    if (IsCancelled(row, *holder)) entry.state = State::kCancelled;
    if (!row.device.empty()) entry.state = State::kUsed;
    return entry;
  }

  store::Found<GrantEntry> EntryOf(const GrantRow& row) {
    GrantEntry entry{row.name, row.grantee, State::kAltered, row.created, HasHistory(row)};
    NOMEN_ASSIGN(const auto owner, HolderIfSound(row, row.name));
    NOMEN_ASSIGN(const auto grantee, HolderIfSound(row, row.grantee));
    if (!owner || !grantee) return entry;
    entry.state = row.suspended == kNever ? State::kActive : State::kSuspended;
    if (HasEnded(row, *owner, *grantee)) entry.state = State::kRevoked;
    return entry;
  }

 private:
  // Nothing if the row, or that of the holder that it names, has been altered.
  template <typename Row>
  store::Found<HolderRow> HolderIfSound(const Row& row, const std::string& identity) {
    if (!context_.Check(row).ok()) return std::nullopt;
    Result<HolderRow> holder = context_.HolderOf(reader_, moment_, identity);
    if (holder.ok()) return *std::move(holder);
    if (holder.code() == Code::kUnauthenticated) return std::nullopt;
    return holder.error();
  }

  Context& context_;
  store::Reader& reader_;
  const Moment& moment_;
};

template <typename Row, typename Entry>
Status List(Context& context, std::string Row::*name, const std::optional<Identity>& only,
            const Visitor<Entry>& visit) {
  Query<Row> query;
  if (only) query.Is(name, only->text());
  query.OrderBy(name).Limit(kPageSize);
  for (bool more = true; more;) {
    std::vector<Entry> entries;
    NOMEN_TRY(context.Read([&](store::Reader& reader, const Moment& moment) -> Status {
      NOMEN_ASSIGN(const std::vector<Row> rows, reader.List(query));
      more = rows.size() == kPageSize;
      if (more) query.After(rows.back());
      Page page(context, reader, moment);
      for (const Row& row : rows) {
        NOMEN_ASSIGN(std::optional<Entry> entry, page.EntryOf(row));
        if (entry) entries.push_back(*std::move(entry));
      }
      return {};
    }));
    for (const Entry& entry : entries) NOMEN_TRY(visit(entry));
  }
  return {};
}

}  // namespace

std::string_view StateName(State state) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"active", "revoked", "expired", "used", "cancelled", "suspended", "altered"});
  static_assert(kNames.size() == static_cast<size_t>(State::kAltered) + 1);
  return kNames.at(static_cast<size_t>(state));
}

Status ListIdentities(Context& context, const std::optional<Identity>& only,
                      const Visitor<IdentityEntry>& visit) {
  return List(context, &HolderRow::identity, only, visit);
}

Status ListDevices(Context& context, const std::optional<Identity>& only,
                   const Visitor<DeviceEntry>& visit) {
  return List(context, &DeviceRow::identity, only, visit);
}

Status ListInvites(Context& context, const std::optional<Identity>& only,
                   const Visitor<InviteEntry>& visit) {
  return List(context, &InviteRow::identity, only, visit);
}

Status ListGrants(Context& context, const std::optional<Identity>& only,
                  const Visitor<GrantEntry>& visit) {
  if (only) NOMEN_TRY(List(context, &GrantRow::grantee, only, visit));
  return List(context, &GrantRow::name, only, visit);
}

}  // namespace nomen::authority
