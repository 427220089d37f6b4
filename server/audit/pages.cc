#include "server/audit/pages.h"

#include "core/base/check.h"
#include "server/authority/context.h"

namespace nomen::audit {

Result<std::vector<uint64_t>> ListChains(authority::Context& context) {
  std::vector<uint64_t> chains;
  NOMEN_TRY(context.Read([&](store::Reader& reader, const authority::Moment&) -> Status {
    NOMEN_ASSIGN(chains, reader.ListChains());
    return {};
  }));
  return chains;
}

Query WholeChain(uint64_t chain) { return Query().Is(&store::AuditRow::replica, chain); }

Result<std::vector<Record>> Pages::Next(store::Reader& reader) {
  std::vector<Record> page;
  NOMEN_TRY(reader.Scan(query_.Limit(kPageSize), [&](const store::AuditRow& row) {
    page.push_back(Record::Of(row));
    return Status();
  }));
  done_ = page.size() < kPageSize;
  if (!done_) query_.After(page.back().row());
  return page;
}

}  // namespace nomen::audit
