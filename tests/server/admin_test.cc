// What nomend's own commands cannot be made to do: cut streams, several chains, and races.

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "server/admin/handlers.h"
#include "server/audit/archive.h"
#include "server/audit/pages.h"
#include "server/audit/read.h"
#include "server/audit/verify.h"
#include "server/authority/invite.h"
#include "tests/server/site.h"

namespace nomen::test {
namespace {

using audit::Head;
using testing::ElementsAre;
using testing::HasSubstr;

Status GoOn() { return {}; }

void InviteSome(authority::Authority& authority, const std::string& stem, size_t count = 1) {
  std::vector<Identity> names;
  names.reserve(count);
  for (size_t i = 0; i < count; ++i)
    names.push_back(Must(Identity::Parse(stem + std::to_string(i))));
  Must(authority::Invite(authority.context(), {}, names, {}));
}

audit::Verdict Verify(Site& site, const std::vector<Head>& earlier = {},
                      const std::vector<audit::Entry>& archive = {}) {
  audit::Verifier verifier(site.authority().context());
  for (const Head& head : earlier) EXPECT_TRUE(verifier.Expect(head).ok());
  for (const audit::Entry& entry : archive) EXPECT_TRUE(verifier.Add(entry).ok());
  return Must(verifier.Finish(GoOn));
}

TEST(AdminTest, AListIsTakenOnlyWhole) {
  Site site;
  const auto revoke = [&](uint32_t total, std::vector<std::string> names) {
    const auto next = [&](v1::RevokeIdentitiesRequest& request) {
      if (names.empty()) return false;
      request.Clear();
      request.mutable_identities()->set_total(total);
      request.mutable_identities()->add_names(names.back());
      names.pop_back();
      return true;
    };
    admin::Responses<v1::RevokeIdentitiesResponse> out([](const auto&) { return Status(); });
    return admin::Handle({site.authority(), {}, GoOn}, next, out);
  };
  EXPECT_TRUE(Fails(revoke(3, {"a", "b"}), Code::kInvalidInput, "nothing was done"));
  EXPECT_TRUE(Fails(revoke(1, {"a", "b"}), Code::kInvalidInput, "nothing was done"));
  EXPECT_TRUE(Fails(revoke(2, {"a b", "b"}), Code::kInvalidInput, "name 2: "));
  EXPECT_TRUE(Fails(revoke(1, {}), Code::kInvalidInput, "from 1 to"));
  EXPECT_TRUE(Fails(revoke(1'000'001, {"a"}), Code::kInvalidInput, "from 1 to"));
  EXPECT_EQ(site.Count("holders"), "0");
  EXPECT_TRUE(revoke(2, {"a", "b"}).ok());
  EXPECT_EQ(site.Count("holders"), "2");
}

TEST(AuditTest, ChainsAreMergedVerifiedAndArchivedTogether) {
  Site site;
  authority::Context& context = site.authority().context();
  const auto replica = site.OpenReplica(2);
  for (const char* stem : {"a", "b", "c", "d"}) {
    site.clock.Advance(std::chrono::hours(1));
    InviteSome(stem[0] % 2 == 0 ? *replica : site.authority(), stem);
  }
  const auto invited = [&](uint32_t last) {
    std::string names;
    const auto add = [&](const audit::Record& record) {
      names += record.identity;
      return Status();
    };
    EXPECT_TRUE(
        audit::Read(context, {.events = {Must(audit::EventNamed("invited"))}}, last, add, GoOn)
            .ok());
    return names;
  };
  EXPECT_EQ(invited(0), "a0b0c0d0");
  EXPECT_EQ(invited(3), "b0c0d0");
  const std::vector<Head> earlier = Verify(site).heads;
  ASSERT_EQ(earlier.size(), 2U);

  std::vector<audit::Entry> archive;
  std::vector<Head> ends;
  const auto keep = [&](const audit::Entry& entry) {
    if (std::holds_alternative<Head>(archive.emplace_back(entry))) {
      ends.emplace_back();
    } else {
      ends.back() = std::get<audit::Record>(entry).head();
    }
    return Status();
  };
  ASSERT_TRUE(audit::Export(context, kNoon + std::chrono::hours(3), false, keep, GoOn).ok());
  std::vector<Head> wrong = ends;
  wrong.back().mac[0] ^= 1;
  EXPECT_TRUE(Fails(audit::Prune(context, {}, wrong), Code::kInvalidInput, "does not have"));
  EXPECT_EQ(invited(0), "a0b0c0d0");
  EXPECT_EQ(Must(audit::Prune(context, {}, ends)), archive.size() - 2);
  EXPECT_EQ(Must(audit::Prune(context, {}, ends)), 0U);
  EXPECT_EQ(invited(0), "c0d0");
  const audit::Verdict whole = Verify(site, earlier, archive);
  EXPECT_EQ(whole.problem_count + whole.unconfirmed.size(), 0U);
  EXPECT_EQ(whole.archived_checked, whole.archived);

  site.Sql("DELETE FROM audit WHERE replica = 2");
  site.Sql("DELETE FROM checkpoints WHERE replica = 2");
  EXPECT_THAT(Verify(site, earlier).problems, ElementsAre(HasSubstr("chain 2: ")));
}

TEST(AuditTest, ArchivingDuringAVerificationRaisesNoAlarm) {
  Site site;
  authority::Context& context = site.authority().context();
  InviteSome(site.authority(), "a", audit::kPageSize + 20);
  const std::vector<Head> heads = Verify(site).heads;
  int pages = 0;
  const audit::Verdict verdict = Must(audit::Verifier(context).Finish([&] {
    if (++pages == 2) Must(audit::Prune(context, {}, heads));
    return Status();
  }));
  EXPECT_EQ(verdict.problem_count, 0U);
  EXPECT_EQ(verdict.records, audit::kPageSize + 1);  // The first page, and the archiving's record.
  EXPECT_TRUE(site.authority().health().condition().healthy());
}

}  // namespace
}  // namespace nomen::test
