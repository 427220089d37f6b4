#include "server/audit/verify.h"

#include <algorithm>

#include "core/base/check.h"
#include "server/audit/chain.h"
#include "server/audit/pages.h"
#include "server/authority/context.h"

namespace nomen::audit {

void Verifier::Report(uint64_t chain, const std::string& what) {
  if (++verdict_.problem_count > Verdict::kMaxListed) return;
  verdict_.problems.push_back("chain " + std::to_string(chain) + ": " + what);
}

Status Verifier::Remember(const Head& head) {
  if (expected_.size() == kMaxHeads) {
    return Error(Code::kInvalidInput,
                 "at most " + std::to_string(kMaxHeads) + " heads can be checked at once");
  }
  expected_.emplace(Place(head.chain, head.sequence), head.mac);
  return {};
}

void Verifier::Confirm(const Head& reached) {
  const auto [first, end] = expected_.equal_range({reached.chain, reached.sequence});
  if (std::any_of(first, end, [&](const auto& each) { return each.second != reached.mac; })) {
    Report(reached.chain, "record " + std::to_string(reached.sequence) +
                              " is not the one that an earlier head or archive ended with: the "
                              "chain was cut, and has grown again");
  }
  expected_.erase(first, end);
}

Status Verifier::Expect(const Head& head) {
  if (run_) return Error(Code::kInvalidInput, "earlier heads must come before any archive");
  return Remember(head);
}

// Where a run ends is one more head, which a later archive or the store must pass through. That is
// what ties archives together, and what makes the start of a run worth believing.
Status Verifier::EndRun() { return run_ ? Remember(*run_) : Status(); }

Status Verifier::Add(const Entry& entry) {
  if (const Head* const start = std::get_if<Head>(&entry)) {
    NOMEN_TRY(EndRun());
    run_ = *start;
    Confirm(*start);
    return {};
  }
  if (!run_) return Error(Code::kInvalidInput, "an archive must start with a place in a chain");
  const Record& record = std::get<Record>(entry);
  if (const auto fault = Follow(context_.vault(), *run_, record)) {
    Report(record.chain, "in an archive, " + *fault);
  }
  Confirm(record.head());
  ++verdict_.archived_checked;
  return {};
}

Status Verifier::CheckStored(uint64_t chain, const Continue& go_on) {
  Head head{.chain = chain};
  bool broken = false;
  const auto report = [&](const std::string& what) {
    broken = true;
    Report(chain, what);
    return Status();
  };
  const auto start = [&](const Head& place) {
    archived_[chain] = place.sequence;
    Confirm(head = place);
    return Status();
  };
  const auto check = [&](const Record& record,
                         const std::optional<std::string>& fault) -> Result<bool> {
    if (fault) NOMEN_TRY(report(*fault));
    Confirm(head = record.head());
    ++verdict_.records;
    return true;
  };
  NOMEN_TRY(Walk(context_, chain, {start, check, report, go_on}));
  verdict_.heads.push_back(head);
  verdict_.archived += archived_[chain];
  if (broken) {
    context_.health().RaiseAlarm("chain " + std::to_string(chain) + " of the audit log is broken");
  }
  return {};
}

Result<Verdict> Verifier::Finish(const Continue& go_on) {
  NOMEN_TRY(EndRun());
  NOMEN_ASSIGN(const std::vector<uint64_t> chains, ListChains(context_));
  for (const uint64_t chain : chains) NOMEN_TRY(CheckStored(chain, go_on));
  // Making an authority is the first record.
  if (chains.empty()) Report(1, "the log has no record at all");

  for (const auto& [place, mac] : expected_) {
    const auto [chain, sequence] = place;
    if (sequence >= archived_[chain]) {
      Report(chain,
             "record " + std::to_string(sequence) +
                 ", which an earlier head or archive ended with, is gone: the chain was cut");
    } else if (verdict_.unconfirmed.size() < Verdict::kMaxListed) {
      verdict_.unconfirmed.push_back({chain, sequence, mac});
    }
  }
  return std::move(verdict_);
}

}  // namespace nomen::audit
