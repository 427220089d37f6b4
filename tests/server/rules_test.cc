// Who is enrolled, and who gets which key.

#include <atomic>
#include <thread>

#include "core/trust/bundle_contents.h"
#include "tests/server/site.h"
#include "tests/support/authority_keys.h"

namespace nomen::test {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;
using testing::ElementsAre;

constexpr std::string_view kBob = "bob@example.com";
constexpr std::string_view kEve = "eve@example.com";

class RulesTest : public testing::Test, protected Site {
 protected:
  const falcon::PrivateKey& Enrolled(std::string_view identity, size_t device) {
    Must(Enrol(Invite(identity), Device(device)));
    return Device(device);
  }
};

TEST(Rules, AKeyOpensWhatWasSentBeforeItsOwnerEnrolled) {
  for (const auto& [set, length, period] :
       {std::tuple(ParameterSet::kNtru1024, PeriodLength::kDay, "2026-12-23"),
        {ParameterSet::kNtru2048, PeriodLength::kWeek, "2026-W52"},
        {ParameterSet::kNtru1024, PeriodLength::kMonth, "2026-12"},
        {ParameterSet::kNtru1024, PeriodLength::kForever, "forever"}}) {
    Site site(period, kNoon, {set, length});
    const trust::KeyName name = Key(kBob, period);
    const ibe::MasterPublicKey master = site.bundle().contents().current().master_key;
    const auto sent =
        Must(master.Encapsulate(master.LabelOf(name.period, name.identity), site.random));

    site.clock.Advance(days(400));
    const falcon::PrivateKey device = DeviceKey("laptop", set);
    Must(site.Enrol(site.Invite(kBob), device));
    const auto opened =
        Must(site.Fetch(device, {.keys = {name}})).keys.at(0).key.Decapsulate(sent.ciphertext);
    EXPECT_EQ(AsText(opened.value().Expose()), AsText(sent.shared_key.Expose())) << period;
  }
}

TEST_F(RulesTest, AnEnrolmentIsAnsweredWithTheStandingAndAnEndorsement) {
  const trust::Standing standing = Must(Enrol(Invite("Bob <BOB@Example.com>"), Device(1)));
  EXPECT_EQ(standing.now, kNoon);
  EXPECT_EQ(standing.bundle_serial, bundle().serial());
  EXPECT_EQ(standing.first_generation, 1U);
  EXPECT_EQ(standing.first_period.text(), "2026-W52");
  EXPECT_EQ(standing.last_period.text(), "2026-W52");
  EXPECT_FALSE(standing.enrolment_ends);
  const auto endorsement = Must(trust::OwnEndorsement(standing, bundle(), Device(1).public_key()));
  EXPECT_EQ(endorsement.identity().text(), kBob);
  EXPECT_EQ(endorsement.period().text(), "2026-W52");
}

TEST_F(RulesTest, AnEndorsementIsForThePresentWhateverTheDeviceMayPrefetch) {
  Must(Enrol(Invite(kBob, {.prefetch = 4}), Device(1)));
  clock.Set(kWeek53 - seconds(1));
  EXPECT_TRUE(Must(Fetch(Device(1), {})).standing.endorsement.empty());
  const trust::Standing standing = Must(Fetch(Device(1), {.endorsement = true})).standing;
  EXPECT_EQ(Must(trust::OwnEndorsement(standing, bundle(), Device(1).public_key())).period().text(),
            "2026-W52");
}

TEST_F(RulesTest, AnInviteLastsExactlyItsLifetime) {
  const trust::Invite first = Invite(kBob);
  const trust::Invite second = Invite(kBob);
  clock.Advance(hours(72) - seconds(1));
  EXPECT_TRUE(IsOk(Enrol(first, Device(1))));
  clock.Advance(seconds(1));
  EXPECT_TRUE(Fails(Enrol(second, Device(2)), Code::kRefused, "expired at 2026-12-26T12:00:00Z"));
  EXPECT_TRUE(IsOk(Enrol(first, Device(1))));
  EXPECT_EQ(Count("devices"), "1");
}

TEST_F(RulesTest, AnInviteRacedAcrossReplicasEnrolsOneDevice) {
  const trust::Invite invite = Invite(kBob);
  const auto replica = OpenReplica(2);
  std::vector<trust::PendingEnrolment> requests;
  requests.reserve(6);
  for (size_t i = 0; i < 6; ++i) {
    requests.push_back(
        Must(trust::PendingEnrolment::ByInvite(bundle(), invite, Device(i), random)));
  }
  std::atomic<int> enrolled = 0;
  std::vector<std::jthread> threads;
  threads.reserve(requests.size());
  for (size_t i = 0; i < requests.size(); ++i) {
    threads.emplace_back([&, i] {
      const auto reply = (i % 2 == 0 ? authority() : *replica).Enrol(requests[i].request());
      if (reply.ok()) {
        ++enrolled;
      } else {
        EXPECT_TRUE(Fails(reply, Code::kRefused, "used by another device"));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(enrolled, 1);
  EXPECT_EQ(Count("devices"), "1");
}

TEST_F(RulesTest, ADeviceKeyBelongsToOneIdentity) {
  const auto& device = Enrolled(kBob, 1);
  const trust::Invite invite = Invite(kEve);
  EXPECT_TRUE(Fails(Enrol(invite, device), Code::kRefused, "belongs to another identity"));
  EXPECT_TRUE(IsOk(Enrol(invite, Device(2))));

  const trust::Invite again = Invite(kBob);
  EXPECT_TRUE(IsOk(Enrol(again, device)));
  EXPECT_TRUE(Fails(Enrol(again, Device(3)), Code::kRefused, "used by another device"));
  EXPECT_EQ(Count("devices"), "2");
}

TEST_F(RulesTest, InvitesHaveLimits) {
  settings.domains = {"example.com"};
  Must(Restart());
  EXPECT_TRUE(Fails(TryInvite("bob@example.org"), Code::kInvalidInput, "outside"));
  EXPECT_TRUE(Fails(TryInvite(kBob, {seconds(0)}), Code::kInvalidInput, "from 1 second"));
  EXPECT_TRUE(Fails(TryInvite(kBob, {days(3651)}), Code::kInvalidInput, "3650 days"));
  EXPECT_TRUE(Fails(TryInvite(kBob, {.prefetch = 3651}), Code::kInvalidInput, "at most 3650"));
  EXPECT_EQ(Count("holders"), "0");
  EXPECT_EQ(Must(TryInvite(kBob, {days(3650), 3650})).expires, kNoon + days(3650));
  EXPECT_TRUE(IsOk(TryInvite("sensor-17")));

  Site forever("forever", kNoon, {ParameterSet::kNtru1024, PeriodLength::kForever});
  EXPECT_TRUE(
      Fails(forever.TryInvite(kBob, {.prefetch = 1}), Code::kInvalidInput, "nothing to prefetch"));
}

TEST_F(RulesTest, ARequestIsGrantedWholeOrNotAtAll) {
  const auto& device = Enrolled(kBob, 1);
  const auto with = [&](const trust::KeyName& name) {
    return Fetch(device, {.keys = {Key(kBob, "2026-W52"), name}});
  };
  EXPECT_TRUE(Fails(with(Key(kEve, "2026-W52")), Code::kRefused, "enrolled as bob@example.com"));
  EXPECT_TRUE(Fails(with(Key(kBob, "2026-W51")), Code::kRefused, "began in 2026-W52"));
  EXPECT_TRUE(Fails(with(Key(kBob, "2026-W53")), Code::kTooEarly, "starts on 2026-12-28"));
  EXPECT_TRUE(Fails(with(Key(kEve, "2026-W53")), Code::kRefused, "enrolled as"));
  for (const char* period : {"2026-12-21", "2026-12", "forever"}) {
    EXPECT_TRUE(Fails(with(Key(kBob, period)), Code::kRefused, "period is week"));
  }
  EXPECT_EQ(Count("ledger"), "0");
}

TEST_F(RulesTest, TheSkewIsASetting) {
  const auto& device = Enrolled(kBob, 1);
  settings.clock_skew = seconds(0);
  Must(Restart());
  clock.Set(kWeek53 - seconds(1));
  EXPECT_EQ(Fetch(device, kBob, "2026-W53").code(), Code::kTooEarly);
  clock.Set(kWeek53);
  EXPECT_TRUE(IsOk(Fetch(device, kBob, "2026-W53")));
}

TEST_F(RulesTest, PrefetchBelongsToTheIdentityAndStaysUntilItIsSetAgain) {
  const auto& bob = Enrolled(kBob, 1);
  const auto& eve = Enrolled(kEve, 2);
  Invite(kBob, {.prefetch = 2});
  Invite(kBob);
  EXPECT_EQ(Must(Fetch(bob, kBob, "2027-W01")).standing.last_period.text(), "2027-W01");
  EXPECT_EQ(Fetch(bob, kBob, "2027-W02").code(), Code::kTooEarly);
  EXPECT_EQ(Fetch(eve, kEve, "2026-W53").code(), Code::kTooEarly);
  Invite(kBob, {.prefetch = 0});
  EXPECT_EQ(Fetch(bob, kBob, "2027-W01").code(), Code::kTooEarly);
}

TEST_F(RulesTest, AFullRequestGetsEveryKeyAndTheSameOnesAgain) {
  Must(Enrol(Invite(kBob, {.prefetch = 255}), Device(1)));
  trust::Wanted wanted;
  const trust::KeyName first = Key(kBob, "2026-W52");
  for (uint32_t i = 0; i < 256; ++i) {
    wanted.keys.push_back({1, Must(first.period.After(i)), first.identity});
  }
  const trust::KeyReply reply = Must(Fetch(Device(1), wanted));
  ASSERT_EQ(reply.keys.size(), 256U);
  EXPECT_EQ(AsText(OnlyKey(Must(Fetch(Device(1), {.keys = {wanted.keys[200]}})))),
            AsText(reply.keys[200].secret.Expose()));
  EXPECT_EQ(Count("ledger"), "256");
  // A run of periods takes one entry, however long it is.
  EXPECT_THAT(Sql("SELECT substr(detail, 12) FROM audit WHERE event = 5"),
              ElementsAre("2026-W52..2031-W46 generation 1", "2030-W43 generation 1"));
}

TEST_F(RulesTest, ThePolicyIsCheckedAgainInTheTransaction) {
  Must(Enrol(Invite(kBob, {.prefetch = 1}), Device(1)));
  store().BeforeNextWrite([&] { Invite(kBob, {.prefetch = 0}); });
  EXPECT_EQ(Fetch(Device(1), kBob, "2026-W53").code(), Code::kTooEarly);
  EXPECT_EQ(Count("ledger"), "0");
}

TEST_F(RulesTest, ARevokedOrEndedDeviceGetsNothingAndCannotEnrolAgain) {
  const auto& revoked = Enrolled(kBob, 1);
  const auto& ending = Enrolled(kBob, 2);
  EditDevice(revoked, [](auto& row) { row.revoked = kNoon; });
  EditDevice(ending, [](auto& row) { row.expires = kNoon + minutes(1); });
  EXPECT_TRUE(Fails(Fetch(revoked, {}), Code::kRefused, "revoked"));
  EXPECT_TRUE(Fails(Enrol(Invite(kBob), revoked), Code::kRefused, "revoked"));
  EXPECT_EQ(Must(Fetch(ending, {})).standing.enrolment_ends, kNoon + minutes(1));
  clock.Advance(minutes(1));
  EXPECT_TRUE(Fails(Fetch(ending, kBob, "2026-W52"), Code::kRefused, "enrolment ended"));
}

TEST_F(RulesTest, ANewHolderHasNeitherTheOldDevicesNorTheOldKeys) {
  const auto& old_device = Enrolled(kBob, 1);
  const trust::Invite old_invite = Invite(kBob);
  EditHolder(kBob, [](auto& row) { row.revoked = kNoon; });
  EXPECT_TRUE(Fails(Fetch(old_device, {}), Code::kRefused, "revoked"));
  EXPECT_TRUE(Fails(Enrol(old_invite, Device(2)), Code::kRefused, "cancelled"));

  EditHolder(kBob, [](auto& row) {
    row = {.identity = row.identity, .number = 2, .floor_time = kWeek53};
  });
  EXPECT_TRUE(Fails(Fetch(old_device, {}), Code::kRefused, "revoked"));
  EXPECT_TRUE(Fails(Enrol(old_invite, Device(2)), Code::kRefused, "cancelled"));
  clock.Set(kWeek53);
  const auto& new_device = Enrolled(kBob, 2);
  EXPECT_TRUE(Fails(Fetch(new_device, kBob, "2026-W52"), Code::kRefused, "another holder"));
  EXPECT_TRUE(IsOk(Fetch(new_device, kBob, "2026-W53")));
  EditHolder(kBob, [](auto& row) { row.floor_generation = 2; });
  EXPECT_TRUE(Fails(Fetch(new_device, kBob, "2026-W53"), Code::kRefused, "another holder"));
}

TEST_F(RulesTest, TheStandingGivesTheHoldersFloor) {
  const auto& device = Enrolled(kBob, 1);
  for (const auto& [floor, first] :
       {std::pair(kNoon, "2026-W53"), {kWeek53, "2026-W53"}, {kWeek53 + seconds(1), "2027-W01"}}) {
    EditHolder(kBob, [time = floor](auto& row) { row.floor_time = time; });
    EXPECT_EQ(Must(Fetch(device, {})).standing.first_period.text(), first);
  }
  EditHolder(kBob, [](auto& row) { row.floor_generation = 2; });
  EXPECT_EQ(Must(Fetch(device, {})).standing.first_generation, 2U);
}

TEST_F(RulesTest, ACancelledInviteEnrolsNobody) {
  const trust::Invite invite = Invite(kBob);
  EditInvite(invite.number, [](auto& row) { row.cancelled = kNoon; });
  EXPECT_TRUE(Fails(Enrol(invite, Device(1)), Code::kRefused, "cancelled"));
}

TEST_F(RulesTest, TheBundleIsSignedAgainAtEachStartWithTheSettings) {
  const Bundle first = bundle();
  EXPECT_EQ(first.serial(), static_cast<uint64_t>(kNoon.time_since_epoch().count()) + 1);
  EXPECT_EQ(first.contents().tls_name, "authority.nomen.invalid");
  settings.domains = {"b.example", "a.example"};
  Must(Restart());
  EXPECT_EQ(bundle().serial(), first.serial() + 1);
  EXPECT_TRUE(IsOk(bundle().MayReplace(first)));
  EXPECT_THAT(bundle().domains(), ElementsAre("a.example", "b.example"));

  settings.addresses.insert(settings.addresses.begin(), Must(trust::Address::Parse("a.example:1")));
  clock.Advance(-hours(1));
  Must(Restart());
  EXPECT_EQ(bundle().serial(), first.serial() + 2);
  EXPECT_EQ(Invite("bob@a.example").address.text(), "a.example:1");
}

TEST_F(RulesTest, AfterARestoreTheBundleReplacesThoseThatClientsHold) {
  Sql("CREATE TABLE copy AS SELECT * FROM documents");
  clock.Advance(hours(1));
  settings.domains = {"example.com"};
  Must(Restart());
  const Bundle held = bundle();

  Sql("REPLACE INTO documents SELECT * FROM copy");
  settings.domains = {};
  clock.Advance(hours(1));
  Must(Restart());
  EXPECT_TRUE(IsOk(bundle().MayReplace(held)));
}

TEST_F(RulesTest, TheWeeklySigningOutlivesAJumpOfTheClock) {
  clock.Advance(days(3650));
  authority().Maintain();
  const Bundle ahead = bundle();
  clock.Advance(-days(1));
  authority().Maintain();
  EXPECT_EQ(bundle().serial(), ahead.serial());

  for (const Time now : {kNoon, kNoon + days(7)}) {
    clock.Set(now);
    authority().Maintain();
    EXPECT_EQ(bundle().refresh_by(), now + days(90));
    EXPECT_TRUE(IsOk(bundle().MayReplace(ahead)));
  }
}

TEST_F(RulesTest, OneReplicaSignsTheBundleEachWeekAndAllServeIt) {
  const auto replica = OpenReplica(2);
  const Bundle first = bundle();
  clock.Advance(days(7) - seconds(1));
  authority().Maintain();
  EXPECT_EQ(bundle().serial(), first.serial());

  clock.Advance(seconds(1));
  store().BeforeNextWrite([&] { replica->Maintain(); });
  authority().Maintain();
  EXPECT_EQ(bundle().serial(), static_cast<uint64_t>(clock.Now().time_since_epoch().count()));
  EXPECT_EQ(bundle().refresh_by(), kNoon + days(97));
  EXPECT_EQ(bundle().text(), replica->CurrentBundle().text());
  EXPECT_THAT(Sql("SELECT replica FROM audit WHERE event = 2"), ElementsAre("1", "2", "2"));
}

}  // namespace
}  // namespace nomen::test
