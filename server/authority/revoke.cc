// An altered row must never stand in the way of a revocation. It is left as it is, and the list
// alone does the work.

#include "server/authority/revoke.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/trust/revocation_contents.h"
#include "server/authority/acts.h"
#include "server/authority/context.h"
#include "server/authority/proofs.h"
#include "server/authority/publish.h"

namespace nomen::authority {
namespace {

using store::DeviceRow;
using store::GrantRow;
using store::HolderRow;
using store::kNever;
using store::Query;

// How many rows each search for siblings reads.
constexpr uint64_t kSiblingsSought = 64;

// The revocations of one transaction.
class Revoker {
 public:
  Revoker(Context& context, store::Transaction& transaction, const Moment& moment, const Actor& by)
      : context_(context), transaction_(transaction), moment_(moment), by_(by) {}

  Result<Revoked> Revoke(const Identity& identity) {
    Revoked result{.identity = identity.text()};
    const Digest hash = trust::RevokedNameHash(moment_.bundle().fingerprint(), identity);
    const trust::RevokedName* listed = trust::FindName(moment_.revocations(), identity);
    result.already = (listed != nullptr && listed->in_force) || !added_.insert(hash).second;
    NOMEN_TRY(ReportDelivered(result));
    if (result.already) return result;

    const auto found = context_.FindHolder(transaction_, moment_, identity.text());
    const bool altered = found.code() == Code::kUnauthenticated;
    if (!found.ok() && !altered) return found.error();
    result.known = altered || found->has_value();
    HolderRow holder = FirstHolder(identity, moment_.now);
    if (result.known) {
      holder = altered ? *Amend(holder, identity, moment_.revocations()) : **found;
    }

    NOMEN_TRY(StopDevicesOf(holder, result));
    NOMEN_ASSIGN(const auto invites, CancelInvitesOf(context_, transaction_, holder, moment_.now));
    result.invites = static_cast<uint32_t>(invites.size());
    NOMEN_TRY(EndGrants(&GrantRow::name, result));
    NOMEN_TRY(EndGrants(&GrantRow::grantee, result));

    holder.revoked = RevocationTime(moment_.bundle(), holder, moment_.now);
    if (!altered) NOMEN_TRY(transaction_.Put(context_.vault().WithMac(holder)));
    list_.names.push_back({.hash = hash,
                           .revoked = holder.revoked,
                           .in_force = true,
                           .floor_generation = holder.floor_generation,
                           .floor_time = holder.floor_time});
    NOMEN_TRY(Audit(Event::kIdentityRevoked, SubjectOf(holder),
                    {{"devices", std::to_string(result.devices)},
                     {"invites", std::to_string(result.invites)},
                     {"grants", std::to_string(result.grants)}}));
    return result;
  }

  Result<Revoked> Revoke(const trust::DeviceId& id, bool force) {
    NOMEN_ASSIGN(auto device, transaction_.FindDevice(id.bytes));
    Revoked result{.known = device.has_value(), .already = IsListed(id.bytes)};
    if (!result.known && !result.already && !force) {
      return Error(Code::kInvalidInput, "the authority knows no device " + ToHex(id.bytes),
                   "`nomend list` shows the ids; --force lists one that it has forgotten");
    }
    if (device && !context_.Check(*device).ok()) device.reset();
    if (device) {
      result.identity = device->identity;
      NOMEN_TRY(ReportDelivered(result));
    }
    if (result.already) return result;

    result.devices = 1;
    List(id.bytes);
    Subject subject{result.identity, {id.bytes.begin(), id.bytes.end()}};
    if (device) {
      subject.holder = device->holder;
      NOMEN_TRY(Stop(*device, result));
      NOMEN_TRY(BarEarlierTokens(*device));
    }
    NOMEN_TRY(Audit(Event::kDeviceRevoked, std::move(subject), {}));
    return result;
  }

  Status Finish(std::span<Revoked> results) {
    for (Revoked& result : results) {
      std::erase_if(result.siblings, [&](const trust::DeviceId& id) { return IsListed(id.bytes); });
    }
    if (added_.empty()) return {};
    return Publish(context_, transaction_, moment_.now, std::move(list_));
  }

 private:
  bool IsListed(const Digest& device) const {
    return added_.contains(device) || trust::ListsDevice(moment_.revocations(), device);
  }

  void List(const Digest& device) {
    added_.insert(device);
    list_.devices.push_back(device);
  }

  Status Audit(Event event, Subject subject, Details details) {
    return context_.Audit(transaction_, moment_.now,
                          ActRecord(event, by_, std::move(subject), std::move(details)));
  }

  // Those whose enrolments have ended too: their endorsements may still be good.
  Status StopDevicesOf(const HolderRow& holder, Revoked& result) {
    NOMEN_ASSIGN(std::vector<DeviceRow> devices,
                 transaction_.List(Query<DeviceRow>().Is(&DeviceRow::identity, holder.identity)));
    for (DeviceRow& device : devices) {
      if (IsListed(device.id)) continue;
      List(device.id);
      ++result.devices;
      if (context_.Check(device).ok()) NOMEN_TRY(Stop(device, result));
    }
    return {};
  }

  // Takes an authentic row.
  Status Stop(DeviceRow& device, Revoked& result) {
    if (device.revoked == kNever) device.revoked = moment_.now;
    NOMEN_TRY(transaction_.Put(context_.vault().WithMac(device)));
    for (const Digest& key : CertificateKeysOf(device)) {
      if (!barred_.insert(key).second) continue;
      list_.proofs.push_back(key);
      // The index finds the rows that start with the key. One that has it further on is most
      // likely of the same identity.
      Bytes beyond(key.begin(), key.end());
      beyond.push_back(UINT8_MAX);
      NOMEN_TRY(FindSiblings(Query<DeviceRow>()
                                 .AtLeast(&DeviceRow::proof_id, key)
                                 .AtMost(&DeviceRow::proof_id, beyond)
                                 .OrderBy(&DeviceRow::proof_id),
                             key, result));
      NOMEN_TRY(
          FindSiblings(Query<DeviceRow>().Is(&DeviceRow::identity, device.identity), key, result));
    }
    return {};
  }

  Status FindSiblings(Query<DeviceRow> query, const Digest& key, Revoked& result) {
    return transaction_.Scan(query.Limit(kSiblingsSought), [&](const DeviceRow& other) {
      const trust::DeviceId id{other.id};
      if (other.revoked == kNever && moment_.now < other.expires &&
          std::ranges::count(CertificateKeysOf(other), key) > 0 &&
          std::ranges::count(result.siblings, id) == 0) {
        result.siblings.push_back(id);
      }
      return Status();
    });
  }

  // Whoever has the device may have a token from it too, whichever proof enrolled it.
  Status BarEarlierTokens(const DeviceRow& device) {
    auto found = context_.HolderOf(transaction_, moment_, device.identity);
    if (found.code() == Code::kUnauthenticated) return {};
    NOMEN_ASSIGN(HolderRow holder, std::move(found));
    if (holder.number != device.holder || holder.proofs_after >= moment_.now) return {};
    holder.proofs_after = moment_.now;
    return transaction_.Put(context_.vault().WithMac(std::move(holder)));
  }

  Result<std::vector<GrantRow>> OpenGrants(std::string GrantRow::*side, const std::string& name) {
    return transaction_.List(Query<GrantRow>().Is(side, name).Is(&GrantRow::ended, kNever));
  }

  Status EndGrants(std::string GrantRow::*side, Revoked& result) {
    NOMEN_ASSIGN(std::vector<GrantRow> grants, OpenGrants(side, result.identity));
    for (GrantRow& grant : grants) {
      if (!context_.Check(grant).ok()) continue;
      grant.ended = moment_.now;
      NOMEN_TRY(transaction_.Put(context_.vault().WithMac(grant)));
      ++result.grants;
      // For the history of the other side.
      Subject other{grant.name, {}, grant.name_holder};
      if (side == &GrantRow::name) other = {grant.grantee, {}, grant.grantee_holder};
      NOMEN_TRY(Audit(Event::kUngranted, std::move(other),
                      {{"name", grant.name}, {"grantee", grant.grantee}, {"cause", "revocation"}}));
    }
    return {};
  }

  Status ReportDelivered(Revoked& result) {
    NOMEN_TRY(ReportDelivered(result.identity, result));
    NOMEN_ASSIGN(const std::vector<GrantRow> grants,
                 OpenGrants(&GrantRow::grantee, result.identity));
    for (const GrantRow& grant : grants) {
      if (context_.Check(grant).ok()) NOMEN_TRY(ReportDelivered(grant.name, result));
    }
    return {};
  }

  Status ReportDelivered(const std::string& name, Revoked& result) {
    NOMEN_ASSIGN(const auto last, FindLastDelivered(transaction_, moment_.bundle(), name));
    if (last) result.delivered.push_back({name, *last});
    return {};
  }

  Context& context_;
  store::Transaction& transaction_;
  const Moment& moment_;
  const Actor& by_;
  trust::RevocationContents list_ = moment_.revocations().contents();
  std::set<Digest> added_;   // The names and devices that are new to it.
  std::set<Digest> barred_;  // Likewise the certificate keys.
};

template <typename Item, typename... Options>
Result<std::vector<Revoked>> RevokeEach(Context& context, const Actor& by,
                                        std::span<const Item> items, Options... options) {
  NOMEN_TRY(CheckListSize(items.size()));
  std::vector<Revoked> results;
  results.reserve(items.size());
  NOMEN_TRY(context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
    Revoker revoker(context, transaction, moment, by);
    for (const Item& item : items) {
      NOMEN_ASSIGN(Revoked result, revoker.Revoke(item, options...));
      results.push_back(std::move(result));
    }
    return revoker.Finish(results);
  }));
  context.Refresh();
  return results;
}

}  // namespace

Result<std::vector<Revoked>> RevokeIdentities(Context& context, const Actor& by,
                                              std::span<const Identity> identities) {
  NOMEN_ASSIGN(std::vector<Revoked> results, RevokeEach(context, by, identities));
  context.log().Info("revoked", {{"identity", NameOrCount(identities)}, {"by", by.name}});
  return results;
}

Result<std::vector<Revoked>> RevokeDevices(Context& context, const Actor& by,
                                           std::span<const trust::DeviceId> devices, bool force) {
  NOMEN_ASSIGN(std::vector<Revoked> results, RevokeEach(context, by, devices, force));
  const std::string which = devices.size() == 1 ? ToHex(devices.front().bytes)
                                                : std::to_string(devices.size()) + " devices";
  context.log().Info("revoked", {{"device", which}, {"by", by.name}});
  return results;
}

}  // namespace nomen::authority
