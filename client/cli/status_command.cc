// `nomen status`.

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/report.h"
#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/endorsement.h"

namespace nomen::cli {
namespace {

Result<EnrolmentStatus> StatusOf(const Bundle& bundle, const keyring::Device& device) {
  NOMEN_ASSIGN(const falcon::PrivateKey key, keyring::ParseDeviceKey(bundle, device.key));
  EnrolmentStatus status{device.identity, ToHex(trust::DeviceIdOf(key.public_key()).bytes),
                         std::nullopt, device.ends};
  // It is void once its generation has been retired as compromised.
  const Result<trust::Endorsement> endorsement =
      trust::Endorsement::Verify(bundle, device.endorsement);
  if (endorsement.ok()) status.endorsed = endorsement->period();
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
  AuthorityStatus status{bundle, {}, {}};
  keyring::Names names;
  if (only.has_value()) names = std::vector{*only};
  NOMEN_ASSIGN(const std::vector<keyring::Device> devices,
               home.Devices(bundle.fingerprint(), names));
  for (const keyring::Device& device : devices) {
    NOMEN_ASSIGN(EnrolmentStatus enrolment, StatusOf(bundle, device));
    status.enrolments.push_back(std::move(enrolment));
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
    authorities.push_back(std::move(status));
  }
  return PrintResult(ReportStatus(context.home, authorities, context.json()));
}

}  // namespace

Command StatusCommand() {
  return {.name = "status",
          .summary = "Show what this keyring holds",
          .details = "",
          .flags = {kAuthorityFlag, kAsFlag, kJsonFlag, kHomeFlag},
          .examples = {"nomen status", "nomen status --json"},
          .run = WithContext(RunStatus)};
}

}  // namespace nomen::cli
