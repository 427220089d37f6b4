// Keeping the bundle fresh, and true to the settings.

#include <optional>
#include <set>
#include <string>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "server/authority/authority.h"
#include "server/authority/context.h"

namespace nomen::authority {
namespace {

// What to sign in place of `bundle`, or nothing if that will do. `settings` may be null.
std::optional<trust::BundleContents> Successor(const Bundle& bundle, const Settings* settings,
                                               Time now) {
  const trust::BundleContents& held = bundle.contents();
  const Time signed_at = held.refresh_by - trust::kRefreshInterval;
  const bool changed =
      settings != nullptr && (settings->addresses != held.addresses ||
                              std::set(settings->domains.begin(), settings->domains.end()) !=
                                  std::set(held.domains.begin(), held.domains.end()));
  if (!changed && now < signed_at + Authority::kSigningInterval) return std::nullopt;

  trust::BundleContents next = held;
  if (changed) {
    next.addresses = settings->addresses;
    next.domains = settings->domains;
  }
  next.Stamp(now);
  return next;
}

}  // namespace

Status Authority::Publish(bool apply_settings) {
  const Settings* settings = apply_settings ? &context_->settings() : nullptr;
  if (!Successor(CurrentBundle(), settings, context_->Now())) return {};

  NOMEN_ASSIGN(const SecretBytes secret, context_->vault().Open(kRootKeyBox, boxes_.root_key_box));
  NOMEN_ASSIGN(const falcon::PrivateKey root,
               falcon::PrivateKey::Parse(trust::kRootKeyParams, secret.Expose()));
  NOMEN_TRY(context_->Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
    // Another daemon may have been first, and two bundles must never share a serial.
    std::optional<trust::BundleContents> next =
        Successor(moment.edition->bundle, settings, moment.now);
    if (!next) return {};
    NOMEN_ASSIGN(const Bundle bundle,
                 trust::SignBundle(*std::move(next), root, context_->random()));
    NOMEN_TRY(transaction.Put(store::Document::kBundle,
                              {bundle.serial(), {bundle.bytes().begin(), bundle.bytes().end()}}));
    return context_->Audit(transaction, moment.now, BundleSignedRecord(bundle));
  }));
  context_->log().Info("signed the bundle", {{"serial", std::to_string(CurrentBundle().serial())}});
  return {};
}

}  // namespace nomen::authority
