// Opening an authority, and its upkeep. Each operation has a file of its own.

#include "server/authority/authority.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "server/authority/context.h"

namespace nomen::authority {

Authority::Authority(std::unique_ptr<Context> context, store::AuthorityRow boxes)
    : context_(std::move(context)), boxes_(std::move(boxes)) {}

Authority::~Authority() = default;

Result<std::unique_ptr<Authority>> Authority::Open(const Environment& environment,
                                                   const seal::Seal& seal, Settings settings) {
  std::unique_ptr<Authority> authority;
  NOMEN_TRY(environment.store.Read([&](store::Reader& reader) -> Status {
    NOMEN_ASSIGN(auto row, reader.FindAuthority());
    if (!row) return Error(Code::kInvalidInput, "the store holds no authority");
    if (row->seal_kind != static_cast<uint8_t>(seal.kind())) {
      return Error(Code::kInvalidInput, "the authority is not under a " +
                                            std::string(seal::KindName(seal.kind())) + " seal");
    }
    NOMEN_ASSIGN(const SecretKey storage_key, seal.Unwrap(row->wrapped_storage_key));
    Vault vault(storage_key);
    // Better to find these damaged now than when the bundle or the certificate is due.
    NOMEN_TRY(vault.Open(kRootKeyBox, row->root_key_box));
    NOMEN_TRY(vault.Open(kTlsKeyBox, row->tls_key_box));
    NOMEN_ASSIGN(SharedEdition edition, LoadEdition(reader, vault, nullptr));
    authority.reset(new Authority(std::make_unique<Context>(environment, std::move(settings),
                                                            std::move(vault), std::move(edition)),
                                  *std::move(row)));
    return {};
  }));
  NOMEN_TRY(authority->Publish(/*starting=*/true));
  return authority;
}

Bundle Authority::CurrentBundle() {
  // Any read brings the cache up to date, and health() learns of a failure.
  static_cast<void>(context_->Read([](store::Reader&, const Moment&) { return Status(); }));
  return context_->edition()->bundle;
}

Status Authority::AuditProfile(std::chrono::seconds duration) {
  NOMEN_TRY(context_->Write([&](store::Transaction& transaction, const Moment& moment) {
    return context_->Audit(transaction, moment.now, ProfiledRecord(duration));
  }));
  context_->log().Info("profiling", {{"seconds", std::to_string(duration.count())}});
  return {};
}

Result<tls::ServerCertificate> Authority::IssueCertificate() const {
  const SharedEdition edition = context_->edition();
  const trust::BundleContents& contents = edition->bundle.contents();
  std::vector<std::string> hosts = {contents.tls_name};
  for (const trust::Address& address : contents.addresses) {
    if (std::ranges::find(hosts, address.host()) == hosts.end()) hosts.push_back(address.host());
  }
  NOMEN_ASSIGN(SecretBytes key, context_->vault().Open(kTlsKeyBox, boxes_.tls_key_box));
  return tls::IssueCertificate({contents.tls_anchors.front(), std::move(key)}, hosts,
                               context_->Now());
}

void Authority::Maintain() {
  if (!health().condition().can_issue()) {
    // Only a commit that writes something shows that the disk has room.
    const Status tested = context_->Write([&](store::Transaction& transaction, const Moment& at) {
      return context_->Audit(transaction, at.now, {Event::kStoreTested});
    });
    if (!tested.ok()) return;
  }
  const Status published = Publish(/*starting=*/false);
  if (!published.ok() && published.code() != Code::kUnavailable) {
    health().RaiseAlarm("cannot sign the bundle: " + published.error().message);
  }
}

Overview Authority::Describe() {
  std::optional<store::Counts> counts;
  static_cast<void>(context_->Read([&](store::Reader& reader, const Moment&) -> Status {
    NOMEN_ASSIGN(counts, reader.Count());
    return {};
  }));
  return {.bundle = context_->edition()->bundle,
          .now = context_->Now(),
          .condition = health().condition(),
          .counts = counts,
          .strangers_refused = context_->strangers_refused()};
}

Health& Authority::health() { return context_->health(); }

}  // namespace nomen::authority
