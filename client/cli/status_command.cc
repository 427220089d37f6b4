// `nomen status`.

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/report.h"
#include "core/base/check.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/endorsement.h"
#include "core/trust/revocation_contents.h"

namespace nomen::cli {
namespace {

EnrolmentStatus StatusOf(const AuthorityStatus& authority, keyring::Device device) {
  // It is void once its generation has been retired as compromised.
  const Result<trust::Endorsement> endorsement =
      trust::Endorsement::Verify(authority.bundle, device.endorsement);
  EnrolmentStatus status{std::move(device)};
  if (endorsement.ok()) status.endorsed = endorsement->period();
  if (const std::optional<RevocationList>& list = authority.revocations; list.has_value()) {
    status.revoked = trust::ListsDevice(*list, status.device.id.bytes) ||
                     (endorsement.ok() && !trust::CheckNotRevoked(*list, *endorsement).ok());
  }
  return status;
}

void AddToRuns(const trust::KeyName& key, std::vector<KeyRun>& runs) {
  if (!runs.empty()) {
    KeyRun& run = runs.back();
    if (run.identity == key.identity && run.generation == key.generation &&
        run.last.end() == key.period.start()) {
      run.last = key.period;
      ++run.count;
      return;
    }
  }
  runs.push_back({key.identity, key.generation, key.period, key.period, 1});
}

Result<AuthorityStatus> StatusOf(const keyring::Home& home, const Bundle& bundle,
                                 const std::optional<Identity>& only) {
  AuthorityStatus status{bundle};
  NOMEN_ASSIGN(status.revocations, home.FindRevocations(bundle.fingerprint()));
  keyring::Names names;
  if (only.has_value()) names = std::vector{*only};
  NOMEN_ASSIGN(const std::vector<keyring::Device> devices,
               home.Devices(bundle.fingerprint(), names));
  for (const keyring::Device& device : devices) {
    status.enrolments.push_back(StatusOf(status, device));
  }
  NOMEN_ASSIGN(const std::vector<trust::KeyName> keys, home.ListKeys(bundle.fingerprint()));
  for (const trust::KeyName& key : keys) {
    if (!only.has_value() || key.identity == *only) AddToRuns(key, status.keys);
  }
  return status;
}

Status RunStatus(const Context& context) {
  NOMEN_ASSIGN(const std::optional<Identity> only, ChosenIdentity(context));
  NOMEN_ASSIGN(const std::vector<Bundle> bundles, ChosenAuthorities(context));
  std::vector<AuthorityStatus> authorities;
  for (const Bundle& bundle : bundles) {
    WarnIfStale(bundle);
    NOMEN_ASSIGN(AuthorityStatus status, StatusOf(context.keyring.home(), bundle, only));
    if (status.revocations.has_value()) WarnIfStale(bundle, *status.revocations);
    authorities.push_back(std::move(status));
  }
  NOMEN_ASSIGN(const std::optional<keyring::SealInfo> seal,
               context.keyring.home().vault().Describe());
  if (seal.has_value() && seal->unfinished) {
    PrintWarning("a change of seal was cut short, so some keys may still be as they were",
                 "run `nomen reseal` again");
  }
  return PrintResult(ReportStatus(context.home, seal, authorities, context.json()));
}

}  // namespace

Command StatusCommand() {
  return {.name = "status",
          .summary = "Show what this keyring holds",
          .details =
              "Lists the trusted authorities, this device's enrolments, the names granted to them "
              "and the keys at hand. It uses no network and needs no passphrase, so it shows a "
              "revocation or a grant only after `nomen fetch`.",
          .flags = {kAuthorityFlag, kAsFlag, kJsonFlag, kHomeFlag},
          .examples = {"nomen status", "nomen status --json"},
          .run = WithContext(RunStatus)};
}

}  // namespace nomen::cli
