#include "server/authority/publish.h"

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "core/base/check.h"

namespace nomen::authority {
namespace {

// Further ahead than this, a document was signed by a clock that has since been put back.
constexpr std::chrono::days kLargestLead{1};

bool IsDue(Time refresh_by, Time now) {
  const Time signed_at = refresh_by - trust::kRefreshInterval;
  return now < signed_at - kLargestLead || now >= signed_at + kSigningInterval;
}

template <typename Signed>
Status Keep(Context& context, store::Transaction& transaction, Time now, store::Document kind,
            const Signed& document) {
  const ByteView bytes = document.bytes();
  NOMEN_TRY(transaction.Put(kind, {document.serial(), {bytes.begin(), bytes.end()}}));
  return context.Audit(transaction, now, SignedRecord(document));
}

trust::BundleContents WithSettings(trust::BundleContents contents, const Settings& settings) {
  if (settings.addresses.empty()) return contents;
  contents.addresses = settings.addresses;
  contents.domains = settings.domains;
  std::ranges::sort(contents.domains);
  contents.domains.erase(std::ranges::unique(contents.domains).begin(), contents.domains.end());
  contents.oidc_issuers = settings.oidc_issuers;
  return contents;
}

bool IsTrueTo(const Bundle& bundle, const Settings& settings) {
  const trust::BundleContents& held = bundle.contents();
  const trust::BundleContents wanted = WithSettings(held, settings);
  const auto fields = [](const trust::OidcIssuer& issuer) {
    return std::tie(issuer.url, issuer.client_id, issuer.scope, issuer.client_secret);
  };
  return held.addresses == wanted.addresses && held.domains == wanted.domains &&
         std::ranges::equal(held.oidc_issuers, wanted.oidc_issuers, {}, fields, fields);
}

}  // namespace

Status Publish(Context& context, store::Transaction& transaction, Time now,
               trust::BundleContents contents) {
  contents.Stamp(now);
  NOMEN_ASSIGN(const falcon::PrivateKey root, context.OpenRootKey());
  NOMEN_ASSIGN(const Bundle bundle, trust::SignBundle(std::move(contents), root, context.random()));
  return Keep(context, transaction, now, store::Document::kBundle, bundle);
}

Status Publish(Context& context, store::Transaction& transaction, Time now,
               trust::RevocationContents contents) {
  contents.Stamp(now);
  NOMEN_ASSIGN(const falcon::PrivateKey root, context.OpenRootKey());
  NOMEN_ASSIGN(const RevocationList list,
               trust::SignRevocations(std::move(contents), root, context.random()));
  return Keep(context, transaction, now, store::Document::kRevocations, list);
}

Status PublishSettings(Context& context, const Settings& settings, bool always) {
  if (!always && IsTrueTo(context.Refresh()->bundle, settings)) return {};
  NOMEN_TRY(context.Write([&](store::Transaction& transaction, const Moment& moment) {
    return Publish(context, transaction, moment.now,
                   WithSettings(moment.bundle().contents(), settings));
  }));
  context.log().Info("signed the bundle",
                     {{"serial", std::to_string(context.Refresh()->bundle.serial())}});
  return {};
}

Status PublishDue(Context& context) {
  const SharedEdition before = context.Refresh();
  if (!IsDue(before->bundle.refresh_by(), context.Now()) &&
      !IsDue(before->revocations.refresh_by(), context.Now())) {
    return {};
  }
  bool bundle_due = false;
  bool list_due = false;
  NOMEN_TRY(context.Write([&](store::Transaction& transaction, const Moment& moment) -> Status {
    // Another daemon may have been first.
    bundle_due = IsDue(moment.bundle().refresh_by(), moment.now);
    list_due = IsDue(moment.revocations().refresh_by(), moment.now);
    if (bundle_due)
      NOMEN_TRY(Publish(context, transaction, moment.now, moment.bundle().contents()));
    if (!list_due) return {};
    return Publish(context, transaction, moment.now, moment.revocations().contents());
  }));
  const SharedEdition after = context.Refresh();
  if (bundle_due) {
    context.log().Info("signed the bundle", {{"serial", std::to_string(after->bundle.serial())}});
  }
  if (list_due) {
    context.log().Info("signed the revocation list",
                       {{"serial", std::to_string(after->revocations.serial())}});
  }
  return {};
}

}  // namespace nomen::authority
