// `nomend audit --verify`.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "server/admin/messages.h"
#include "server/audit/archive_file.h"
#include "server/cli/audit.h"
#include "server/cli/names.h"
#include "server/cli/report.h"

namespace nomen::daemon_cli {
namespace {

constexpr size_t kMaxHeadsFileSize = size_t{32} << 20;
constexpr size_t kRequestSize = size_t{64} << 10;

Status AddHeadsFrom(const std::string& path, std::vector<audit::Head>& heads) {
  const Result<SecretBytes> saved = os::ReadFile(path, kMaxHeadsFileSize);
  if (!saved.ok()) return Error(Code::kInvalidInput, saved.error().message);
  const Result<Text> text = Text::Decode(saved->Expose());
  if (!text.ok()) {
    return Error(text.code(), path + ": " + text.error().message,
                 "--heads takes what `nomend audit --verify` printed, and --file an archive");
  }
  const size_t before = heads.size();
  size_t number = 0;
  for (std::string_view rest = text->Expose(); !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    ++number;
    line = line.substr(0, line.find('#'));
    const size_t first = line.find_first_not_of(" \t\r");
    if (first == std::string_view::npos) continue;
    const Result<audit::Head> head =
        audit::Head::Parse(line.substr(first, line.find_last_not_of(" \t\r") + 1 - first));
    if (!head.ok()) {
      return Error(head.code(),
                   path + ": line " + std::to_string(number) + ": " + head.error().message,
                   head.error().hint);
    }
    heads.push_back(*head);
  }
  if (heads.size() > before) return {};
  return Error(Code::kInvalidInput, path + " holds no head, so a cut would go unseen",
               "do not send the output to the file that --heads reads");
}

Result<std::vector<audit::Head>> EarlierHeads(const command_line::Arguments& arguments) {
  std::vector<audit::Head> heads;
  for (const std::string& typed : arguments.All("--head")) {
    NOMEN_ASSIGN(heads.emplace_back(), audit::Head::Parse(typed));
  }
  if (arguments.Has("--heads")) NOMEN_TRY(AddHeadsFrom(arguments.Get("--heads"), heads));
  return heads;
}

// The heads, and then the entries of each archive.
class Evidence {
 public:
  Evidence(std::span<const audit::Head> heads, std::span<const std::string> paths,
           std::string fingerprint)
      : heads_(heads), paths_(paths), fingerprint_(std::move(fingerprint)) {}

  Result<const AdminClient::Message*> Next() {
    request_.Clear();
    size_t size = 0;
    for (; size < kRequestSize && !heads_.empty(); heads_ = heads_.subspan(1)) {
      v1::AuditHead& head = *request_.add_heads();
      admin::Fill(head, heads_.front());
      size += head.ByteSizeLong();
    }
    while (size < kRequestSize && !paths_.empty()) {
      if (!archive_) NOMEN_TRY(Open(paths_.front()));
      NOMEN_ASSIGN(const std::optional<audit::Entry> entry, archive_->Next());
      if (entry) {
        v1::AuditEntry& added = *request_.add_entries();
        admin::Fill(added, *entry);
        size += added.ByteSizeLong();
      } else {
        archive_.reset();
        paths_ = paths_.subspan(1);
      }
    }
    return size == 0 ? nullptr : &request_;
  }

 private:
  Status Open(const std::string& path) {
    NOMEN_ASSIGN(archive_, audit::ArchiveReader::Open(path));
    if (archive_->authority().text() == fingerprint_) return {};
    return Error(Code::kInvalidInput,
                 path + " is an archive of another authority, " + archive_->authority().text());
  }

  std::span<const audit::Head> heads_;
  std::span<const std::string> paths_;
  const std::string fingerprint_;
  std::optional<audit::ArchiveReader> archive_;
  v1::VerifyAuditRequest request_;
};

Result<Names> TextsOf(const google::protobuf::RepeatedPtrField<v1::AuditHead>& heads) {
  Names texts;
  for (const v1::AuditHead& each : heads) {
    NOMEN_ASSIGN(const audit::Head head, admin::HeadOf(each));
    texts.push_back(head.text());
  }
  return texts;
}

Status Conclude(Format format, const v1::VerifyAuditResponse& verdict, size_t earlier_heads) {
  NOMEN_ASSIGN(const Names unconfirmed, TextsOf(verdict.unconfirmed()));
  const bool verified = verdict.problem_count() == 0 && unconfirmed.empty();
  // The heads of a log that is in doubt must not take the place of good ones.
  NOMEN_ASSIGN(const Names heads, verified ? TextsOf(verdict.heads()) : Names());
  std::string text;
  for (const std::string& head : heads) text.append(head).append("\n");
  NOMEN_TRY(PrintResult(format, text,
                        {{"verified", verified},
                         {"heads", heads},
                         {"records", verdict.records()},
                         {"archived", verdict.archived()},
                         {"archived_checked", verdict.archived_checked()},
                         {"problem_count", verdict.problem_count()},
                         {"problems", Names(verdict.problems().begin(), verdict.problems().end())},
                         {"unconfirmed", unconfirmed}}));
  for (const std::string& problem : verdict.problems()) Remark(problem);
  if (verdict.problem_count() > 0) {
    return Error(Code::kDamaged,
                 "the audit log is broken: " + Counted(verdict.problem_count(), "problem"),
                 "unless it was restored from a backup, someone has written to the database; see "
                 "docs/guides/incidents.md");
  }
  if (!unconfirmed.empty()) {
    return Error(
        Code::kInvalidInput,
        "the head " + unconfirmed.front() + " cannot be checked: it lies among archived records",
        "give every archive from there on with --file, the oldest first");
  }
  Remark("The audit log is intact: " + Counted(verdict.records(), "record") + " in " +
         Counted(heads.size(), "chain") + ".");
  if (verdict.archived() > 0) {
    Remark("Archived: " + Counted(verdict.archived(), "record") +
           ". Checked in archives: " + std::to_string(verdict.archived_checked()) + ".");
  }
  if (earlier_heads == 0) Remark("With no earlier head, records cut from its end would not show.");
  return {};
}

}  // namespace

Status VerifyAudit(const Context& context) {
  NOMEN_ASSIGN(const std::vector<audit::Head> heads, EarlierHeads(context.arguments));
  NOMEN_ASSIGN(const AdminClient client, AdminClient::Connect(context));
  NOMEN_ASSIGN(const Bundle bundle, AskForBundle(client));
  Evidence evidence(heads, context.arguments.All("--file"), bundle.fingerprint().text());
  v1::VerifyAuditResponse verdict;
  NOMEN_TRY(client.Call(
      "VerifyAudit", [&] { return evidence.Next(); }, verdict, [] { return Status(); },
      std::nullopt));
  return Conclude(context.format, verdict, heads.size());
}

}  // namespace nomen::daemon_cli
