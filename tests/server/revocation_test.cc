// Taking access away: revocation, new holders, rotation and retirement.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "core/base/codec.h"
#include "core/base/hex.h"
#include "core/trust/revocation_contents.h"
#include "seal/key_file.h"
#include "server/authority/generations.h"
#include "server/authority/grant.h"
#include "server/authority/proofs.h"
#include "server/authority/revoke.h"
#include "server/store/sqlite_store.h"
#include "tests/server/site.h"
#include "tests/support/vectors.h"

namespace nomen::test {
namespace {

using std::chrono::days;
using std::chrono::seconds;
using std::chrono::weeks;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kBob = "bob@example.com";
constexpr std::string_view kEve = "eve@example.com";
constexpr std::string_view kTeam = "team@example.com";

trust::DeviceId IdOf(size_t device) { return trust::DeviceIdOf(Device(device).public_key()); }

class Office : public Site {
 public:
  explicit Office(PeriodLength length = PeriodLength::kWeek)
      : Site("office", kNoon, {ParameterSet::kNtru1024, length}) {}

  // Gives its endorsement.
  trust::Endorsement Join(std::string_view identity, size_t device,
                          const authority::InviteTerms& terms = {}) {
    const trust::Standing standing = Must(Enrol(Invite(identity, terms), Device(device)));
    return Must(trust::OwnEndorsement(standing, bundle(), Device(device).public_key()));
  }

  authority::Revoked Revoke(std::string_view identity) {
    return Must(authority::RevokeIdentities(context(), {}, Names({identity}))).at(0);
  }

  Result<std::vector<authority::Revoked>> Revoke(const std::vector<trust::DeviceId>& devices,
                                                 bool force = false) {
    return authority::RevokeDevices(context(), {}, devices, force);
  }

  void Grant(std::string_view name, std::string_view grantee) {
    Must(authority::Grant(context(), {}, Names({name})[0], Names({grantee}), true));
  }

  authority::Rotation Rotate() { return Must(authority::Rotate(context(), {})); }
  Status Retire(uint32_t generation, const authority::RetireTerms& terms = {}) {
    return authority::Retire(context(), {}, generation, terms);
  }

  // A sender's side, under the current generation. The result says whether a device can open it.
  std::function<Status(size_t device)> Send(std::string_view identity, std::string_view period) {
    const trust::Generation generation = bundle().contents().current();
    const trust::KeyName name = Key(identity, period, generation.number);
    const ibe::MasterPublicKey& master = generation.master_key;
    const auto sent = Must(master.Encapsulate(master.LabelOf(name.period, name.identity), random));
    return [this, name, sent](size_t device) -> Status {
      const Result<trust::KeyReply> reply = Fetch(Device(device), {.keys = {name}});
      if (!reply.ok()) return reply.error();
      const auto opened = reply->keys.at(0).key.Decapsulate(sent.ciphertext);
      EXPECT_EQ(AsText(opened.value().Expose()), AsText(sent.shared_key.Expose()));
      return {};
    };
  }

  RevocationList list() { return authority().CurrentRevocations(); }
  std::vector<std::string> Alarms() { return authority().health().condition().alarms; }
};

class RevocationTest : public testing::Test, protected Office {};
class GenerationsTest : public testing::Test, protected Office {};

TEST_F(RevocationTest, ARevokedIdentityGetsNothingMoreOnAnyReplica) {
  const auto replica = OpenReplica(2);
  const trust::Endorsement endorsement = Join(kBob, 1, {.prefetch = 2});
  Join(kBob, 2);
  Join(kEve, 3);
  const trust::Invite unspent = Invite(kBob);
  Grant(kTeam, kBob);
  Grant(kBob, kEve);
  Must(Fetch(Device(1), {.keys = {Key(kBob, "2027-W01"), Key(kTeam, "2026-W52")}}));
  Must(Fetch(Device(3), kBob, "2026-W52"));
  ASSERT_TRUE(IsOk(trust::CheckNotRevoked(list(), endorsement)));

  const authority::Revoked revoked =
      Must(authority::RevokeIdentities(replica->context(), {}, Names({kBob}))).at(0);
  EXPECT_EQ(std::tuple(revoked.known, revoked.devices, revoked.invites, revoked.grants),
            std::tuple(true, 2U, 1U, 2U));
  ASSERT_EQ(revoked.delivered.size(), 2U);
  EXPECT_EQ(revoked.delivered[0].last.text(), "2027-W01");
  EXPECT_EQ(revoked.delivered[1].name, kTeam);

  for (const trust::Wanted& wanted : {trust::Wanted{},
                                      {.endorsement = true},
                                      {{Key(kBob, "2026-W52")}},
                                      {{Key(kTeam, "2026-W52")}}}) {
    EXPECT_TRUE(Fails(Fetch(Device(1), wanted), Code::kRefused, "revoked"));
  }
  EXPECT_TRUE(Fails(Fetch(Device(3), kBob, "2026-W52"), Code::kRefused, "no grant"));
  EXPECT_TRUE(Fails(Enrol(unspent, Device(4)), Code::kRefused, "cancelled"));
  EXPECT_TRUE(Fails(trust::CheckNotRevoked(list(), endorsement), Code::kDamaged, "revoked"));
  EXPECT_EQ(Must(Fetch(Device(3), {})).standing.revocations_serial, list().serial());
}

TEST_F(RevocationTest, ASuccessorCannotOpenWhatWasSentToOrFetchedByItsPredecessor) {
  const auto old_mail = Send(kBob, "2026-W52");
  Join(kBob, 1, {.prefetch = 5});
  Join(kEve, 3);
  ASSERT_TRUE(IsOk(old_mail(1)));
  Must(Fetch(Device(1), kBob, "2027-W01"));
  Revoke(kBob);

  const authority::Invitation invitation = Must(TryInvite(kBob));
  EXPECT_TRUE(invitation.reinstated);
  EXPECT_EQ(invitation.floor.value().period.value().text(), "2027-W02");
  const trust::Standing standing = Must(Enrol(invitation.invite, Device(2)));
  EXPECT_EQ(standing.first_period.text(), "2027-W02");
  EXPECT_EQ(standing.last_period.text(), "2026-W52");
  EXPECT_TRUE(IsOk(trust::CheckNotRevoked(
      list(), Must(trust::OwnEndorsement(standing, bundle(), Device(2).public_key())))));

  clock.Advance(weeks(3));
  Grant(kBob, kEve);
  for (const size_t device : {2U, 3U}) {
    EXPECT_TRUE(Fails(old_mail(device), Code::kRefused, "another holder"));
    EXPECT_TRUE(Fails(Send(kBob, "2027-W01")(device), Code::kRefused, "another holder"));
    EXPECT_TRUE(IsOk(Send(kBob, "2027-W02")(device)));
  }
  EXPECT_TRUE(Fails(Send(kBob, "2027-W02")(1), Code::kRefused, "revoked"));
}

TEST_F(RevocationTest, TheSameHolderGetsItsMailBackButNotItsDevices) {
  Join(kBob, 1, {.prefetch = 1});
  EditHolder(kBob, [](auto& row) { row.issuer = row.subject = "sso"; });
  const Digest account = authority::AccountHash(kBob, "sso", "sso");
  Revoke(kBob);
  Join(kBob, 2, {.same_holder = true});
  EXPECT_TRUE(IsOk(Send(kBob, "2026-W52")(2)));
  EXPECT_TRUE(IsOk(Send(kBob, "2026-W53")(2)));
  EXPECT_TRUE(Fails(Enrol(Invite(kBob), Device(1)), Code::kRefused, "revoked"));
  EXPECT_FALSE(trust::ListsProof(list(), account));

  Revoke(kBob);
  Invite(kBob);
  EXPECT_TRUE(trust::ListsProof(list(), account));
  Revoke(kBob);
  Join(kBob, 3, {.same_holder = true});
  EXPECT_TRUE(Fails(Send(kBob, "2026-W52")(3), Code::kRefused, "another holder"));
}

TEST(Revocation, UnderForeverTheFloorIsTheFirstGenerationAfterTheRevocation) {
  Office office(PeriodLength::kForever);
  office.Rotate();
  const auto bobs = office.Send(kBob, "forever");
  office.Revoke(kBob);
  office.Join(kBob, 1);
  EXPECT_TRUE(Fails(bobs(1), Code::kRefused, "another holder"));

  office.clock.Advance(days(1));
  office.Revoke(kEve);
  office.Rotate();
  EXPECT_EQ(Must(office.TryInvite(kEve)).floor, authority::Floor{.generation = 3});
  EXPECT_TRUE(IsOk(office.Send(kBob, "forever")(1)));
}

TEST(Revocation, UnderForeverTheOrderOfActsWithinOneSecondCounts) {
  Office office(PeriodLength::kForever);
  office.Revoke(kBob);
  office.Rotate();
  office.Revoke(kEve);
  EXPECT_EQ(Must(office.TryInvite(kBob)).floor, authority::Floor{.generation = 2});
  EXPECT_EQ(Must(office.TryInvite(kEve)).floor, authority::Floor{.generation = 3});
}

TEST_F(RevocationTest, ARevokedDeviceIsListedAndItsIdentityCarriesOn) {
  const trust::Endorsement lost = Join(kBob, 1);
  const trust::Endorsement kept = Join(kBob, 2);
  const RevocationList before = list();
  EXPECT_TRUE(Fails(Revoke({IdOf(1), IdOf(9)}), Code::kInvalidInput, "knows no device"));
  EXPECT_TRUE(IsOk(Fetch(Device(1), {})));

  const auto revoked = Must(Revoke({IdOf(1), IdOf(1), IdOf(9)}, true));
  EXPECT_EQ(revoked.at(0).identity, kBob);
  EXPECT_EQ(std::tuple(revoked[0].already, revoked.at(1).already, revoked.at(2).known),
            std::tuple(false, true, false));
  EXPECT_TRUE(Fails(Fetch(Device(1), {}), Code::kRefused, "revoked"));
  EXPECT_TRUE(Fails(Enrol(Invite(kEve), Device(9)), Code::kRefused, "revoked"));
  EXPECT_TRUE(IsOk(Fetch(Device(2), kBob, "2026-W52")));
  EXPECT_TRUE(Fails(trust::CheckNotRevoked(list(), lost), Code::kDamaged, "revoked device"));
  EXPECT_TRUE(IsOk(trust::CheckNotRevoked(list(), kept)));
  EXPECT_THAT(Sql("SELECT datetime(proofs_after, 'unixepoch') FROM holders LIMIT 1"),
              ElementsAre("2026-12-23 12:00:00"));

  const RevocationList after = list();
  EXPECT_TRUE(IsOk(after.MayReplace(before)));
  EXPECT_FALSE(before.MayReplace(after).ok());
  Must(Revoke({IdOf(1)}));
  EXPECT_EQ(list().serial(), after.serial());
}

TEST_F(RevocationTest, ADevicesCertificateKeysAreBarredAndItsSiblingsNamed) {
  const auto certify = [&](std::string_view identity, size_t device, const Bytes& keys) {
    Join(identity, device);
    EditDevice(Device(device), [&](store::DeviceRow& row) {
      Encoder id;
      for (const uint8_t key : keys) id.Fixed(Digest{key}).U64(1U << 31);
      row.proof_type = 2;
      row.proof_id = id.ToBytes();
      row.expires = kWeek53;
    });
  };
  certify(kBob, 1, {1, 2});
  certify(kBob, 2, {3, 1});
  certify(kEve, 3, {2});
  certify(kBob, 4, {4});
  EXPECT_THAT(Must(Revoke({IdOf(1)})).at(0).siblings, ElementsAre(IdOf(2), IdOf(3)));
  EXPECT_THAT(list().contents().proofs, ElementsAre(Digest{1}, Digest{2}));
  Revoke(kBob);
  EXPECT_THAT(list().contents().proofs, ElementsAre(Digest{1}, Digest{2}, Digest{3}, Digest{4}));
}

TEST_F(RevocationTest, ARevocationOrUngrantThatOvertakesARequestStopsIt) {
  Join(kBob, 1);
  Grant(kTeam, kBob);
  store().BeforeNextWrite(
      [&] { Must(authority::Ungrant(context(), {}, Names({kTeam})[0], Names({kBob}))); });
  EXPECT_TRUE(Fails(Fetch(Device(1), kTeam, "2026-W52"), Code::kRefused, "no grant"));
  store().BeforeNextWrite([&] { Revoke(kBob); });
  EXPECT_TRUE(Fails(Fetch(Device(1), kBob, "2026-W52"), Code::kRefused, "revoked"));
  EXPECT_EQ(Count("ledger"), "0");
}

TEST_F(RevocationTest, RowsPutBackBySqlUndoNeitherARevocationNorAFloor) {
  Join(kBob, 1);
  Join(kEve, 2);
  Join(kEve, 3);
  Grant(kBob, kEve);
  const trust::Invite unspent = Invite(kBob);
  const std::vector<std::string> tables = {"holders", "devices", "invites", "grants"};
  for (const auto& each : tables) {
    Sql(("CREATE TABLE old_" + each).append(" AS SELECT * FROM ").append(each));
  }
  Revoke(kBob);
  Must(Revoke({IdOf(2)}));

  for (int round = 0; round < 2; ++round) {  // While it is revoked, and once it has a new holder.
    for (const auto& each : tables) {
      Sql("DELETE FROM " + each);
      Sql(("INSERT INTO " + each).append(" SELECT * FROM old_").append(each));
    }
    Must(Restart());
    EXPECT_TRUE(Fails(Fetch(Device(1), {}), Code::kRefused, "revoked"));
    EXPECT_TRUE(Fails(Fetch(Device(2), {}), Code::kRefused, "revoked"));
    EXPECT_TRUE(Fails(Fetch(Device(3), kBob, "2026-W52"), Code::kRefused, "no grant"));
    EXPECT_TRUE(Fails(Enrol(unspent, Device(4)), Code::kRefused, "cancelled"));
    EXPECT_EQ(Must(TryInvite(kBob)).floor.value().period.value().text(), "2026-W53");
  }
  Sql("DELETE FROM holders WHERE identity = 'bob@example.com'");
  Join(kBob, 4, {.same_holder = true});
  EXPECT_TRUE(Fails(Fetch(Device(4), kBob, "2026-W52"), Code::kRefused, "another holder"));
}

TEST_F(RevocationTest, AHolderWhoseRowIsLostLeavesNothingToTheNextOfThatNumber) {
  Revoke(kBob);
  Join(kBob, 1);
  Join(kEve, 2);
  Grant(kBob, kEve);
  Grant(kTeam, kBob);
  const trust::Invite unspent = Invite(kBob);
  clock.Set(kWeek53);
  Must(Fetch(Device(1), {.keys = {Key(kBob, "2026-W53"), Key(kTeam, "2026-W53")}}));
  Must(Fetch(Device(2), kBob, "2026-W53"));
  EditInvite(unspent.number, [](auto& row) { row.expires = kWeek53 + weeks(2); });

  Sql("DELETE FROM holders WHERE number = 2");
  Join(kBob, 3);
  ASSERT_EQ(Count("holders WHERE number = 2"), "1");
  clock.Advance(weeks(1));
  const auto mail = Send(kBob, "2027-W01");
  EXPECT_TRUE(IsOk(mail(3)));
  EXPECT_TRUE(Fails(mail(1), Code::kRefused, "revoked"));
  EXPECT_TRUE(Fails(mail(2), Code::kRefused, "no grant"));
  EXPECT_TRUE(Fails(Fetch(Device(3), kTeam, "2027-W01"), Code::kRefused, "no grant"));
  EXPECT_TRUE(Fails(Enrol(unspent, Device(4)), Code::kRefused, "cancelled"));
}

TEST_F(RevocationTest, AGrantForgedOrWidenedBySqlGivesNoKey) {
  Join(kBob, 1);
  Join(kEve, 2);
  clock.Set(kWeek53);
  Must(authority::Grant(context(), {}, Names({kTeam})[0], Names({kEve}), false));
  Sql("INSERT INTO grants SELECT 'bob@example.com', grantee, name_holder, grantee_holder, "
      "from_generation, from_time, created, ended, suspended, mac FROM grants");
  Sql("UPDATE grants SET from_time = 0 WHERE name = 'team@example.com'");
  EXPECT_TRUE(Fails(Fetch(Device(2), kBob, "2026-W53"), Code::kUnauthenticated, "altered"));
  EXPECT_TRUE(Fails(Fetch(Device(2), kTeam, "2026-W52"), Code::kUnauthenticated, "altered"));
  EXPECT_THAT(Must(Fetch(Device(2), {})).standing.grants, IsEmpty());
  EXPECT_THAT(Alarms(), ElementsAre(HasSubstr("grant bob@"), HasSubstr("grant team@")));
  EXPECT_EQ(Count("ledger"), "0");

  // Granting again believes nothing in the row.
  Must(authority::Grant(context(), {}, Names({kTeam})[0], Names({kEve}), false));
  EXPECT_TRUE(Fails(Fetch(Device(2), kTeam, "2026-W52"), Code::kRefused, "does not reach back"));
}

TEST_F(RevocationTest, AlteredRowsDoNotStandInTheWayAndGetNoMac) {
  const trust::Endorsement endorsement = Join(kBob, 1);
  Must(Fetch(Device(1), kBob, "2026-W52"));
  Sql("UPDATE holders SET prefetch = 9");
  Sql("UPDATE devices SET expires = 1");
  Sql("UPDATE ledger SET period_start = 1 << 60");
  const std::string macs = "SELECT hex(mac) FROM holders UNION SELECT hex(mac) FROM devices";
  const std::vector<std::string> before = Sql(macs);
  EXPECT_EQ(Revoke(kBob).devices, 1U);
  EXPECT_EQ(Sql(macs), before);
  EXPECT_TRUE(Fails(trust::CheckNotRevoked(list(), endorsement), Code::kDamaged, "revoked device"));
  EXPECT_EQ(Alarms().size(), 2U);
}

TEST_F(RevocationTest, AListThatIsChangedMissingOrForeignStopsTheAuthority) {
  Join(kBob, 1);
  Sql("UPDATE documents SET serial = serial + 1 WHERE kind = 2");
  EXPECT_EQ(Fetch(Device(1), kBob, "2026-W52").code(), Code::kUnavailable);
  EXPECT_THAT(Alarms(), ElementsAre("the stored revocation list has been altered"));
  const RevocationList foreign = Site("other").authority().CurrentRevocations();
  Sql("UPDATE documents SET serial = " + std::to_string(foreign.serial()) + ", body = x'" +
      ToHex(foreign.bytes()) + "' WHERE kind = 2");
  EXPECT_TRUE(Fails(Restart(), Code::kFailed, "another authority's"));
  Sql("DELETE FROM documents WHERE kind = 2");
  EXPECT_TRUE(Fails(Restart(), Code::kFailed, "holds no revocation list"));
}

TEST_F(RevocationTest, TheListIsSignedEachWeekAndLosesNothing) {
  EXPECT_FALSE(Revoke(kBob).known);
  const RevocationList first = list();
  clock.Advance(days(7) - seconds(1));
  Must(Restart());
  authority().Maintain();
  EXPECT_EQ(list().serial(), first.serial());
  clock.Advance(seconds(1));
  authority().Maintain();
  EXPECT_EQ(authority().CachedRevocations().refresh_by(), kNoon + days(97));
  ASSERT_EQ(first.contents().names.size(), 1U);
  EXPECT_EQ(list().contents().names, first.contents().names);
}

TEST_F(GenerationsTest, AfterARotationOldMessagesOpenAndNewOnesUseTheNewGeneration) {
  Join(kBob, 1, {.prefetch = 3});
  Join(kBob, 2);
  Join(kEve, 3, {.prefetch = 3});
  Must(Revoke({IdOf(2)}));
  const auto old_mail = Send(kBob, "2026-W52");
  Must(Fetch(Device(1), {.keys = {Key(kBob, "2027-W02"), Key(kBob, "2027-W01")}}));
  Must(Fetch(Device(3), kEve, "2026-W53"));
  clock.Set(kWeek53);
  const Bundle before = bundle();

  const auto replica = OpenReplica(2);
  const authority::Rotation rotation = Must(authority::Rotate(replica->context(), {}));
  EXPECT_EQ(rotation.old_in_use_until, kWeek53 + days(90));
  ASSERT_EQ(rotation.prefetchers.size(), 1U);
  EXPECT_EQ(rotation.prefetchers[0].device, IdOf(1));
  EXPECT_EQ(rotation.prefetchers[0].last.text(), "2027-W02");

  EXPECT_EQ(bundle().contents().current().number, 2U);
  EXPECT_TRUE(IsOk(bundle().MayReplace(before)));
  EXPECT_FALSE(before.MayReplace(bundle()).ok());
  Must(Restart());
  EXPECT_TRUE(IsOk(old_mail(1)));
  EXPECT_TRUE(IsOk(Send(kBob, "2026-W53")(1)));
  EXPECT_TRUE(Fails(Send(kBob, "2026-W52")(1), Code::kRefused, "generation 2 began in 2026-W53"));
  EXPECT_EQ(Join(kBob, 4).generation(), 2U);
}

TEST_F(GenerationsTest, RetiringWaitsForTheLastBundleThatNamedItCurrent) {
  const trust::Endorsement endorsement = Join(kBob, 1);
  const auto old_mail = Send(kBob, "2026-W52");
  EXPECT_TRUE(Fails(Retire(1, {.force = true}), Code::kInvalidInput, "is the current one"));
  Rotate();
  for (const uint32_t unknown : {0U, 3U}) {
    EXPECT_TRUE(Fails(Retire(unknown, {.force = true}), Code::kInvalidInput, "has no generation"));
  }
  clock.Advance(days(90) - seconds(1));
  EXPECT_TRUE(Fails(Retire(1), Code::kInvalidInput, "until 2027-03-23T12:00:00Z"));
  EXPECT_TRUE(IsOk(old_mail(1)));
  clock.Advance(seconds(1));
  Must(Retire(1));
  EXPECT_TRUE(Fails(old_mail(1), Code::kRefused, "generation 1 has been retired"));
  EXPECT_TRUE(IsOk(trust::Endorsement::Verify(bundle(), endorsement.bytes())));

  Must(Retire(1, {.compromised = true}));
  Must(Retire(1));
  EXPECT_EQ(trust::Endorsement::Verify(bundle(), endorsement.bytes()).code(), Code::kDamaged);
}

TEST_F(GenerationsTest, SqlCannotBringARetirementForward) {
  Rotate();
  Sql("UPDATE generations SET current_until = 1 WHERE number = 1");
  EXPECT_TRUE(Fails(Retire(1), Code::kInvalidInput, "for an unknown time"));
  EXPECT_THAT(Alarms(), ElementsAre(HasSubstr("generation 1")));
}

TEST_F(GenerationsTest, ARetiredSecretIsInNoFileOfTheStore) {
  const auto boxes_of = [&](const std::string& number) {
    return Sql(
        "SELECT hex(master_key_box) FROM generations WHERE number = " + number +
        " UNION ALL SELECT hex(endorsement_key_box) FROM generations WHERE number = " + number);
  };
  // A box may be split across pages, so this looks for each piece of it.
  const auto pieces_left = [&](const std::vector<std::string>& boxes) {
    std::string files;
    for (const auto& entry : std::filesystem::directory_iterator(database().parent_path())) {
      files += Contents(entry.path());
    }
    size_t found = 0;
    for (const std::string& box : boxes) {
      const Bytes bytes = Hex(box);
      for (size_t at = 0; at + 32 <= bytes.size(); at += 32) {
        if (files.find(AsText(bytes).substr(at, 32)) != std::string::npos) ++found;
      }
    }
    return found;
  };
  Join(kBob, 1);
  const std::vector<std::string> old_boxes = boxes_of("1");
  Rotate();
  Rotate();
  ASSERT_GT(pieces_left(old_boxes), 50U);
  Must(Retire(1, {.force = true}));
  EXPECT_EQ(pieces_left(old_boxes), 0U);
  EXPECT_GT(pieces_left(boxes_of("2")), 50U);
  Must(Restart());
  EXPECT_TRUE(IsOk(Send(kBob, "2026-W52")(1)));
}

// Kills the process once its draws of randomness run out. A rotation draws to make its keys, and
// between the rows of its transaction to box them and to sign the bundle.
class DyingRandom final : public Random {
 public:
  Status Fill(MutableBytes out) override {
    if (armed && draws_left-- == 0) raise(SIGKILL);
    return real_.Fill(out);
  }

  bool armed = false;
  int draws_left = 0;

 private:
  SeededRandom real_{"dying"};
};

TEST(Generations, AKillAtAnyPointOfARotationLeavesAStateThatOpens) {
  Office office;
  office.Join(kBob, 1);
  const auto old_mail = office.Send(kBob, "2026-W52");
  int kills = 0;
  for (bool finished = false; !finished;) {
    office.Close();  // An SQLite connection must not cross a fork.
    const pid_t child = fork();
    if (child == 0) {
      DyingRandom random;
      InterruptedStore store(Must(store::OpenSqliteStore(office.database())));
      const auto daemon =
          Must(authority::Authority::Open({store, office.clock, random, office.log},
                                          seal::KeyFile(office.seal_key()), office.settings));
      random.draws_left = kills;
      store.BeforeNextWrite([&] { random.armed = true; });
      // The commit is then in the write-ahead log alone.
      _exit(authority::Rotate(daemon->context(), {}).ok() ? 0 : 1);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    finished = !WIFSIGNALED(status);
    ASSERT_EQ(finished ? WEXITSTATUS(status) : WTERMSIG(status), finished ? 0 : SIGKILL);
    if (!finished) ++kills;

    Must(office.Restart());
    EXPECT_EQ(office.bundle().contents().current().number, finished ? 2U : 1U);
    EXPECT_EQ(office.Count("generations"), finished ? "2" : "1");
    EXPECT_EQ(office.Count("audit WHERE event = 19"), finished ? "1" : "0");
    EXPECT_TRUE(IsOk(old_mail(1)));
    EXPECT_TRUE(IsOk(office.Send(kBob, "2026-W52")(1)));
  }
  EXPECT_GE(kills, 3);
}

TEST_F(GenerationsTest, ARotationThatCannotCommitChangesNothing) {
  Join(kBob, 1);
  EXPECT_EQ((FullDisk(), authority::Rotate(context(), {}).code()), Code::kUnavailable);
  EXPECT_EQ(bundle().contents().current().number, 1U);
  store().BeforeNextWrite([&] { EXPECT_EQ(Rotate().generation, 2U); });
  EXPECT_EQ(Rotate().generation, 3U);
  Must(Restart());
  EXPECT_TRUE(IsOk(Send(kBob, "2026-W52")(1)));
}

}  // namespace
}  // namespace nomen::test
