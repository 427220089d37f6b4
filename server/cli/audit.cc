// `nomend audit`, and its showing of records.

#include "server/cli/audit.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/hex.h"
#include "core/base/printable.h"
#include "core/base/time_text.h"
#include "os/clock.h"
#include "server/admin/messages.h"
#include "server/audit/archive_file.h"
#include "server/cli/commands.h"
#include "server/cli/names.h"
#include "server/cli/report.h"

namespace nomen::daemon_cli {
namespace {

// In quotes unless it is one plain word, so that a value cannot pass for more details.
std::string Word(std::string_view text) {
  std::string shown = Printable(text);
  if (!shown.empty() && shown.find_first_of(" \"=") == std::string::npos) return shown;
  std::string quoted = "\"";
  for (const char each : shown) {
    if (each == '"' || each == '\\') quoted.push_back('\\');
    quoted.push_back(each);
  }
  return quoted + "\"";
}

std::string TextOf(const v1::DescribedRecord& described) {
  const v1::AuditRecord& record = described.record();
  std::string line = TimeText(record.time()) + " " + std::to_string(record.place().chain()) + ":" +
                     std::to_string(record.place().sequence()) + " " + Word(described.event());
  if (!record.identity().empty()) line += " identity=" + Word(record.identity());
  if (!record.device().empty()) line += " device=" + ToHex(AsBytes(record.device()));
  for (const v1::AuditDetail& detail : described.details()) {
    line.append(" ").append(Word(detail.key())).append("=").append(Word(detail.value()));
  }
  return line + "\n";
}

std::string JsonOf(const v1::DescribedRecord& described) {
  const v1::AuditRecord& record = described.record();
  Members details;
  for (const v1::AuditDetail& detail : described.details()) {
    auto member = std::ranges::find(details, detail.key(), &Member::name);
    if (member == details.end()) member = details.insert(member, {detail.key(), Names()});
    std::get<Names>(member->value).push_back(detail.value());
  }
  const Members members = {
      {"time", TimeText(record.time())},
      {"chain", record.place().chain()},
      {"sequence", record.place().sequence()},
      {"event", described.event()},
      MemberIf(!record.identity().empty(), "identity", record.identity()),
      MemberIf(!record.device().empty(), "device", ToHex(AsBytes(record.device())))};
  return WithMember(JsonObject(members), "details", JsonObject(details));
}

Status Print(Report& report, const v1::DescribedRecord& record) {
  return report.Row(report.json() ? JsonOf(record) : TextOf(record));
}

Result<v1::ReadAuditRequest> RequestOf(const command_line::Arguments& arguments) {
  v1::ReadAuditRequest request;
  if (arguments.Has("--identity")) {
    NOMEN_ASSIGN(*request.mutable_identity(), NameAsTyped(arguments.Get("--identity")));
  }
  if (arguments.Has("--device")) NOMEN_TRY(admin::ParseDeviceId(arguments.Get("--device")));
  request.set_device(arguments.Get("--device"));
  for (const std::string& event : arguments.All("--event")) request.add_events(Printable(event));
  if (arguments.Has("--since")) {
    NOMEN_ASSIGN(const Time since, TimeOrAge("--since", arguments.Get("--since")));
    request.set_since(admin::SecondsOf(since));
  }
  if (arguments.Has("--before")) {
    NOMEN_ASSIGN(const Time before, TimeOrAge("--before", arguments.Get("--before")));
    request.set_before(admin::SecondsOf(before));
  }
  NOMEN_ASSIGN(const std::optional<uint32_t> last, arguments.Number("--last", 1, audit::kMaxLast));
  request.set_last(last.value_or(0));
  return request;
}

Status ShowArchives(const std::vector<std::string>& paths, const v1::ReadAuditRequest& request,
                    Report& report) {
  NOMEN_ASSIGN(const audit::Filter filter, admin::FilterOf(request));
  const auto print = [&](const audit::Record& record) {
    v1::DescribedRecord described;
    admin::Fill(described, record);
    return Print(report, described);
  };
  std::deque<audit::Record> latest;
  for (const std::string& path : paths) {
    NOMEN_ASSIGN(audit::ArchiveReader archive, audit::ArchiveReader::Open(path));
    while (true) {
      NOMEN_ASSIGN(std::optional<audit::Entry> entry, archive.Next());
      if (!entry) break;
      audit::Record* const record = std::get_if<audit::Record>(&*entry);
      if (record == nullptr || !filter.Matches(*record)) continue;
      if (request.last() == 0) {
        NOMEN_TRY(print(*record));
        continue;
      }
      if (latest.size() == request.last()) latest.pop_front();
      latest.push_back(std::move(*record));
    }
  }
  for (const audit::Record& record : latest) NOMEN_TRY(print(record));
  return {};
}

Status Audit(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  for (const std::string_view filter : {"--identity", "--device", "--event", "--since", "--last"}) {
    NOMEN_TRY(arguments.AtMostOneOf({"--verify", "--archive", filter}));
  }
  NOMEN_TRY(arguments.AtMostOneOf({"--verify", "--before"}));
  NOMEN_TRY(arguments.AtMostOneOf({"--archive", "--file"}));
  for (const auto& [flag, mode] :
       {std::pair{"--head", "--verify"}, {"--heads", "--verify"}, {"--force", "--archive"}}) {
    if (arguments.Has(flag) && !arguments.Has(mode)) {
      return Error(Code::kInvalidInput, std::string(flag) + " goes with " + mode);
    }
  }
  if (arguments.Has("--verify")) return VerifyAudit(context);
  return arguments.Has("--archive") ? ArchiveAudit(context) : ShowAudit(context);
}

}  // namespace

Result<Time> TimeOrAge(std::string_view flag, std::string_view typed) {
  if (const Result<Time> time = ParseTime(typed); time.ok()) return time;
  const Result<std::chrono::seconds> age = ParseDuration(typed);
  if (age.ok()) return os::SystemClock().Now() - *age;
  return Error(Code::kInvalidInput, std::string(flag) + " is not a date, a time or an age",
               "write 2027-01-31, 2027-01-31T09:00:00Z, or 30d for thirty days ago");
}

Status ShowAudit(const Context& context) {
  NOMEN_ASSIGN(const v1::ReadAuditRequest request, RequestOf(context.arguments));
  EndWhenOutputCloses();
  Report report(context.format);
  report.Section("records");
  if (context.arguments.Has("--file")) {
    NOMEN_TRY(ShowArchives(context.arguments.All("--file"), request, report));
    return report.Finish();
  }
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  const auto print = [&](const v1::ReadAuditResponse& response) -> Status {
    for (const v1::DescribedRecord& record : response.records()) NOMEN_TRY(Print(report, record));
    return {};
  };
  NOMEN_TRY(client.Stream<v1::ReadAuditResponse>("ReadAudit", AdminClient::Only(request), print));
  return report.Finish();
}

Command AuditCommand() {
  return {.name = "audit",
          .summary = "Show, verify or archive the audit log",
          .details =
              "It shows the records that match, oldest first, without checking them.\n\n"
              "--verify finds an edited, removed or reordered record, and exits with 3. If all is "
              "well it prints the head of each chain. Keep those on another machine and give them "
              "to the next run: only that shows a log whose end was cut off.\n\n"
              "--archive moves old records to a new file, and leaves a checkpoint in their place. "
              "--file reads such a file with no daemon, and with --verify the daemon checks it.",
          .flags = WithAdminFlags(
              {{"--identity", "ID", "Only records about this identity"},
               {"--device", "ID", "Only records about this device"},
               {"--event", "EVENT", "Only this event, such as issued or refused", Times::kAny},
               {"--since", "TIME", "Only from this date on, or for an age such as 24h since then"},
               {"--before", "TIME", "Only before this date or age (with --archive, default: 90d)"},
               {"--last", "N", "Only the latest so many"},
               {"--file", "FILE", "An archive to read or verify; the oldest first", Times::kAny},
               {"--verify", "", "Check every chain, and print its head"},
               {"--head", "HEAD", "With --verify: a head that it printed earlier", Times::kAny},
               {"--heads", "FILE", "With --verify: a file of such heads"},
               {"--archive", "FILE", "Move old records to this new file"},
               {"--force", "", "With --archive: even records among which the chain is broken"},
               kJsonFlag}),
          .examples = {"nomend audit --identity bob@example.com --since 7d",
                       "nomend audit --verify --heads yesterday.heads > today.heads",
                       "nomend audit --archive 2026.audit --before 2027-01-01"},
          .run = WithContext(Audit)};
}

}  // namespace nomen::daemon_cli
