#include <string>
#include <vector>

#include "core/base/check.h"
#include "server/admin/handlers.h"
#include "server/admin/messages.h"
#include "server/audit/archive.h"
#include "server/audit/read.h"
#include "server/audit/verify.h"

namespace nomen::admin {

Status Handle(const Call& call, const v1::ReadAuditRequest& request,
              Responses<v1::ReadAuditResponse>& out) {
  NOMEN_ASSIGN(const audit::Filter filter, FilterOf(request));
  const auto send = [&](const audit::Record& record) {
    v1::DescribedRecord& result = *out->add_records();
    Fill(result, record);
    return out.Added(result);
  };
  return audit::Read(call.context(), filter, request.last(), send, call.go_on);
}

Status Handle(const Call& call, const Requests<v1::VerifyAuditRequest>& next,
              v1::VerifyAuditResponse& out) {
  audit::Verifier verifier(call.context());
  for (v1::VerifyAuditRequest request; next(request);) {
    for (const v1::AuditHead& each : request.heads()) {
      NOMEN_ASSIGN(const audit::Head head, HeadOf(each));
      NOMEN_TRY(verifier.Expect(head));
    }
    for (const v1::AuditEntry& each : request.entries()) {
      NOMEN_ASSIGN(const audit::Entry entry, EntryOf(each));
      NOMEN_TRY(verifier.Add(entry));
    }
  }
  NOMEN_ASSIGN(const audit::Verdict verdict, verifier.Finish(call.go_on));
  out.set_problem_count(verdict.problem_count);
  for (const std::string& problem : verdict.problems) out.add_problems(problem);
  for (const audit::Head& head : verdict.heads) Fill(*out.add_heads(), head);
  out.set_records(verdict.records);
  out.set_archived(verdict.archived);
  out.set_archived_checked(verdict.archived_checked);
  for (const audit::Head& head : verdict.unconfirmed) Fill(*out.add_unconfirmed(), head);
  return {};
}

Status Handle(const Call& call, const v1::ExportAuditRequest& request,
              Responses<v1::ExportAuditResponse>& out) {
  const auto send = [&](const audit::Entry& entry) {
    v1::AuditEntry& result = *out->add_entries();
    Fill(result, entry);
    return out.Added(result);
  };
  return audit::Export(call.context(), TimeOf(request.before()), request.force(), send, call.go_on);
}

Status Handle(const Call& call, const v1::PruneAuditRequest& request, v1::PruneAuditResponse& out) {
  std::vector<audit::Head> heads;
  for (const v1::AuditHead& each : request.heads()) {
    NOMEN_ASSIGN(const audit::Head head, HeadOf(each));
    heads.push_back(head);
  }
  NOMEN_ASSIGN(const uint64_t removed, audit::Prune(call.context(), call.by, heads));
  out.set_removed(removed);
  return {};
}

}  // namespace nomen::admin
