// Keeping the bundle fresh, and true to the settings.

#include <optional>
#include <string>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "server/authority/authority.h"
#include "server/authority/context.h"

namespace nomen::authority {
namespace {

// Further ahead than this, a bundle was signed by a clock that has since been put back.
constexpr std::chrono::days kLargestLead{1};

// What to sign in place of `bundle`, or nothing if that will do. `settings` is null but at a start.
std::optional<trust::BundleContents> Successor(const Bundle& bundle, const Settings* settings,
                                               Time now) {
  const Time signed_at = bundle.refresh_by() - trust::kRefreshInterval;
  const bool fresh =
      signed_at - kLargestLead <= now && now < signed_at + Authority::kSigningInterval;
  if (settings == nullptr && fresh) return std::nullopt;

  trust::BundleContents next = bundle.contents();
  if (settings != nullptr) {
    next.addresses = settings->addresses;
    next.domains = settings->domains;
  }
  next.Stamp(now);
  return next;
}

}  // namespace

Status Authority::Publish(bool starting) {
  const Settings* settings = starting ? &context_->settings() : nullptr;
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
