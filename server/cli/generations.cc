// `nomend rotate` and `nomend retire`.

#include <unistd.h>

#include <optional>
#include <string>

#include "os/file.h"
#include "server/cli/commands.h"
#include "server/cli/names.h"
#include "server/cli/report.h"

namespace nomen::daemon_cli {
namespace {

Status Rotate(const Context& context) {
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  Report report(context.format, kChangeWasMade);
  report.Section("prefetchers");
  Members summary;
  const auto print = [&](const v1::RotateResponse& response) -> Status {
    if (summary.empty()) {
      const std::string until = TimeText(response.old_in_use_until());
      summary = {{"generation", uint64_t{response.generation()}}, {"old_in_use_until", until}};
      if (!report.json()) {
        NOMEN_TRY(report.Row(
            "Generation " + std::to_string(response.generation()) + " is now current.\n" +
            "Senders use it once they refresh. Those who do not get no warning before " + until +
            ".\n" +
            (response.prefetchers().empty()
                 ? ""
                 : "These devices may have prefetched old keys, and must fetch again:\n")));
      }
    }
    for (const v1::Prefetcher& each : response.prefetchers()) {
      NOMEN_TRY(report.Row(
          "  " + each.device() + "  up to " + each.last_period() + "  " + each.identity() + "\n",
          {{"identity", each.identity()},
           {"device", each.device()},
           {"last_period", each.last_period()}}));
    }
    return {};
  };
  const v1::RotateRequest request;
  NOMEN_TRY(client.Stream<v1::RotateResponse>("Rotate", AdminClient::Only(request), print));
  NOMEN_TRY(report.Finish(summary));
  Remark(
      "Run `nomend backup` now, since no earlier backup has the new secret. Then hand out `nomend "
      "bundle`.");
  return {};
}

Status Confirm(const std::string& number) {
  if (isatty(STDIN_FILENO) == 0) {
    return Error(Code::kInvalidInput,
                 "retiring erases the secrets of generation " + number +
                     ", and there is no terminal to ask on",
                 "add --yes if you mean it");
  }
  Remark("This erases the secrets of generation " + number +
         ". Its messages will then open only on");
  Remark("devices that hold their keys already. Type its number to go on:");
  std::string answer;
  for (uint8_t next = 0; next != '\n';) {
    NOMEN_ASSIGN(const size_t size, os::ReadFully(STDIN_FILENO, "the terminal", {&next, 1}));
    if (size == 0) break;
    if (next > ' ') answer.push_back(static_cast<char>(next));
  }
  return answer == number ? Status() : Error(Code::kInvalidInput, "nothing was retired");
}

Status Retire(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  NOMEN_ASSIGN(const std::optional<uint32_t> generation, arguments.Number("GENERATION", 1));
  const std::string number = std::to_string(*generation);
  if (!arguments.Has("--yes")) NOMEN_TRY(Confirm(number));
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  v1::RetireRequest request;
  request.set_generation(*generation);
  request.set_force(arguments.Has("--force"));
  request.set_compromised(arguments.Has("--compromised"));
  NOMEN_TRY(client.Ask<v1::RetireResponse>("Retire", request, std::nullopt));
  NOMEN_TRY(PrintResult(
      context.format,
      "Retired generation " + number + (request.compromised() ? " as compromised.\n" : ".\n"),
      {{"generation", uint64_t{*generation}}, {"compromised", request.compromised()}}));
  Remark("Earlier backups still hold its secrets. Hand out the new `nomend bundle`.");
  return {};
}

}  // namespace

Command RotateCommand() {
  return {.name = "rotate",
          .summary = "Add a generation of the master key, for senders to use from now on",
          .details =
              "Older generations serve until they are retired, so old messages still open. It "
              "lists the devices that may hold prefetched keys of the old generation: they open "
              "nothing new until they fetch again.",
          .flags = WithAdminFlags({kJsonFlag}),
          .examples = {"nomend rotate"},
          .run = WithContext(Rotate)};
}

Command RetireCommand() {
  return {.name = "retire",
          .summary = "Erase the secrets of an old generation",
          .details =
              "Its messages then open only on devices that hold their keys already. It cannot be "
              "undone, so it asks first. Earlier backups still hold the secrets.\n\n"
              "It may be repeated, to finish an erasure that failed or to add --compromised.",
          .flags = WithAdminFlags(
              {{"GENERATION", "", "Its number, as `nomend status` shows it", Times::kOnce},
               {"--yes", "", "Do not ask"},
               {"--force", "", "Even though senders may still be using it, unwarned"},
               {"--compromised", "", "Its secrets have leaked: void its endorsements too"},
               kJsonFlag}),
          .examples = {"nomend retire 1", "nomend retire 1 --compromised --force --yes"},
          .run = WithContext(Retire)};
}

}  // namespace nomen::daemon_cli
