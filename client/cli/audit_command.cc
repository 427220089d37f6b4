// `nomen audit`.

#include <vector>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/report.h"
#include "core/base/check.h"
#include "core/base/time_text.h"

namespace nomen::cli {
namespace {

Status RunAudit(const Context& context) {
  Time since = Time::min();
  if (context.arguments.Has("--since")) {
    NOMEN_ASSIGN(since, ParseTime(context.arguments.Get("--since")));
  }
  NOMEN_ASSIGN(const Enrolment enrolment, OneEnrolment(context));
  const keyring::Home& home = context.keyring.home();
  NOMEN_ASSIGN(const Bundle bundle, home.GetBundle(enrolment.authority));
  NOMEN_ASSIGN(const keyring::Device device, home.GetDevice(bundle, enrolment.identity));
  NOMEN_ASSIGN(std::vector<trust::HistoryEntry> entries, AgentOf(context).History(enrolment));
  std::erase_if(entries, [&](const trust::HistoryEntry& entry) { return entry.time < since; });
  return PrintResult(ReportAudit(bundle, device, entries, context.json()));
}

}  // namespace

Command AuditCommand() {
  return {.name = "audit",
          .summary = "Show who has fetched this identity's keys",
          .details =
              "Prints what the authority has recorded of the identity, oldest first: its "
              "enrolments, the keys that its devices and grantees fetched, and refusals. If a "
              "device is not yours, ask the authority's operator to revoke it.\n\n"
              "This is the authority's own account. It cannot show what the holder of the master "
              "key has read.",
          .flags = WithSealFlags({{"--since", "DATE", "Leave out earlier records"},
                                  kAuthorityFlag,
                                  kAsFlag,
                                  kTimeoutFlag,
                                  kJsonFlag,
                                  kHomeFlag}),
          .examples = {"nomen audit", "nomen audit --since 2026-12-01 --json"},
          .run = WithContext(RunAudit)};
}

}  // namespace nomen::cli
