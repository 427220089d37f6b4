#include "server/authority/context.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/base/ct.h"
#include "core/base/hex.h"

namespace nomen::authority {

Context::Context(const Environment& environment, Settings settings, Vault vault,
                 SharedEdition edition)
    : environment_(environment),
      settings_(std::move(settings)),
      vault_(std::move(vault)),
      health_(environment.log),
      edition_(std::move(edition)) {}

SharedEdition Context::edition() const {
  const std::lock_guard lock(edition_mutex_);
  return edition_;
}

Status Context::Read(const std::function<Status(store::Reader&, const Moment&)>& work) {
  return Noting(environment_.store.Read([&](store::Reader& reader) -> Status {
    NOMEN_ASSIGN(const Moment moment, Begin(reader));
    // Only a read fills the cache. A write may see a bundle whose commit then fails, and whose
    // serial goes to another.
    if (const std::lock_guard lock(edition_mutex_);
        moment.edition->bundle.serial() > edition_->bundle.serial()) {
      edition_ = moment.edition;
    }
    return work(reader, moment);
  }));
}

Status Context::Write(const std::function<Status(store::Transaction&, const Moment&)>& work) {
  NOMEN_TRY(Noting(environment_.store.Write([&](store::Transaction& transaction) -> Status {
    NOMEN_ASSIGN(const Moment moment, Begin(transaction));
    return work(transaction, moment);
  })));
  health_.StoreCommitted();
  return {};
}

Result<Moment> Context::Begin(store::Reader& reader) {
  Result<SharedEdition> latest = LoadEdition(reader, vault_, edition());
  if (latest.ok()) return Moment{*std::move(latest), Now()};
  // A newer bundle may forbid what the cached one allows, so nothing is served without it.
  if (latest.code() != Code::kUnavailable) health_.RaiseAlarm(latest.error().message);
  return Error(Code::kUnavailable, latest.error().message);
}

Status Context::Noting(Status status) {
  if (status.code() != Code::kUnavailable) return status;
  health_.StoreFailed(status.error().message);
  return Error(Code::kUnavailable, "the authority cannot use its store now",
               "try again later; `nomend status` tells its operator why");
}

template <typename Row>
bool Context::IsForged(const std::optional<Row>& row) const {
  return row && !ct::Equal(row->mac, vault_.MacOf(*row));
}

Error Context::Tampered(std::string_view kind, std::string_view name) {
  health_.RaiseAlarm("the row of " + std::string(kind) + " " + std::string(name) +
                     " was not written by this authority");
  return {Code::kUnauthenticated,
          "the authority's record of this " + std::string(kind) + " has been altered",
          "tell the authority's operator"};
}

store::Found<store::HolderRow> Context::FindHolder(store::Reader& reader,
                                                   std::string_view identity) {
  NOMEN_ASSIGN(auto row, reader.FindHolder(identity));
  if (IsForged(row)) return Tampered("identity", identity);
  return row;
}

Result<store::HolderRow> Context::HolderOf(store::Reader& reader, std::string_view identity) {
  NOMEN_ASSIGN(auto row, FindHolder(reader, identity));
  if (!row) return Tampered("identity", identity);
  return *std::move(row);
}

store::Found<store::InviteRow> Context::FindInvite(store::Reader& reader, uint64_t number) {
  NOMEN_ASSIGN(auto row, reader.FindInvite(number));
  if (IsForged(row)) return Tampered("invite", std::to_string(number));
  return row;
}

store::Found<Account> Context::FindAccount(store::Reader& reader, const Digest& device) {
  NOMEN_ASSIGN(auto row, reader.FindDevice(device));
  if (!row) return std::nullopt;
  if (IsForged(row)) return Tampered("device", ToHex(device));
  NOMEN_ASSIGN(store::HolderRow holder, HolderOf(reader, row->identity));
  return Account{*std::move(row), std::move(holder)};
}

Status Context::Audit(store::Transaction& transaction, Time now, const AuditRecord& record) const {
  return AppendAudit(transaction, vault_, settings_.replica, now, record);
}

Error Context::Refuse(const Subject& subject, Error error) {
  if (error.code == Code::kUnavailable) return error;
  const Status recorded = Write([&](store::Transaction& transaction, const Moment& moment) {
    return Audit(transaction, moment.now, FailureRecord(Event::kRefused, subject, error));
  });
  // No answer goes out that the audit log does not show.
  if (!recorded.ok()) return recorded.error();
  log().Info("refused", {{"identity", subject.identity},
                         {"device", ToHex(subject.device)},
                         {"reason", error.message}});
  return error;
}

Error Context::RefuseInvite(uint64_t number, const Subject& subject, Error error) {
  if (const std::lock_guard lock(refused_invites_mutex_); !refused_invites_.insert(number).second) {
    return RefuseStranger(std::move(error));
  }
  Error answer = Refuse(subject, std::move(error));
  if (answer.code == Code::kUnavailable) {  // Nothing was recorded.
    const std::lock_guard lock(refused_invites_mutex_);
    refused_invites_.erase(number);
  }
  return answer;
}

Error Context::RefuseStranger(Error error) {
  if (error.code != Code::kUnavailable) ++strangers_refused_;
  return error;
}

Result<trust::Standing> Context::StandingOf(const Account& account, const Moment& moment,
                                            const falcon::PublicKey* device_key) const {
  const Bundle& bundle = moment.edition->bundle;
  NOMEN_ASSIGN(const Period last,
               LastPeriod(bundle, account.holder, moment.now, settings_.clock_skew));
  NOMEN_ASSIGN(const Period first, FirstPeriod(bundle, account.holder));
  trust::Standing standing{.now = moment.now,
                           .bundle_serial = bundle.serial(),
                           .first_generation = std::max(account.holder.floor_generation, 1U),
                           .first_period = first,
                           .last_period = last};
  if (account.device.expires != store::kNever) standing.enrolment_ends = account.device.expires;
  if (device_key == nullptr) return standing;

  NOMEN_ASSIGN(const Period period, Period::Containing(moment.now, bundle.period_length()));
  NOMEN_ASSIGN(Identity identity, Identity::ParseCanonical(account.device.identity));
  NOMEN_ASSIGN(const trust::Endorsement endorsement,
               trust::Endorsement::Sign(bundle, moment.edition->current().endorsement,
                                        {period, std::move(identity), *device_key}, random()));
  standing.endorsement.assign(endorsement.bytes().begin(), endorsement.bytes().end());
  return standing;
}

}  // namespace nomen::authority
