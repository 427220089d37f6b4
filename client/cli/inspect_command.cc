// `nomen inspect`.

#include <optional>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/message_flags.h"
#include "client/cli/message_report.h"
#include "client/cli/progress.h"
#include "core/base/check.h"
#include "nomen/inspect.h"

namespace nomen::cli {
namespace {

Status RunInspect(const Context& context) {
  NOMEN_ASSIGN(Input input, Input::Open(context.arguments.Get("FILE", "-")));
  if (input.IsTerminal()) PrintNotice("paste the text, then press Ctrl-D");
  Progress progress("reading", input);
  NOMEN_ASSIGN(const Inspected inspected, Inspect(progress));
  progress.Clear();
  // The keyring only adds the authority's address.
  const Result<std::optional<Bundle>> trusted =
      context.keyring.home().FindBundle(AuthorityOf(inspected));
  if (!trusted.ok()) PrintWarning(trusted.error().message, trusted.error().hint);
  return PrintResult(
      ReportInspected(inspected, trusted.ok() ? *trusted : std::nullopt, context.json()));
}

}  // namespace

Command InspectCommand() {
  return {
      .name = "inspect",
      .summary = "Show what a message, signature, bundle or revocation list says",
      .details =
          "It needs no key and no network. What it shows of a message or a signature is not "
          "checked: anyone could have written it.",
      .flags = {{"FILE", "", "The file to read (default: standard input)"}, kJsonFlag, kHomeFlag},
      .examples = {"nomen inspect plan.nomen", "nomen inspect --json example.bundle"},
      .run = WithContext(RunInspect)};
}

}  // namespace nomen::cli
