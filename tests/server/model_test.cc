// Random acts and requests, against the rules of docs/policy.md written as plainly as they can be.
// The model shares no code with the authority: it has no rows, holders, lists or calendar.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "core/trust/revocation_contents.h"
#include "server/authority/generations.h"
#include "server/authority/grant.h"
#include "server/authority/revoke.h"
#include "tests/server/site.h"

namespace nomen::test {
namespace {

constexpr size_t kNames = 5;
constexpr int64_t kDay = 86400;
constexpr int64_t kSkew = 300;
constexpr Time kMidnight = kNoon - std::chrono::hours(12);

// Names, devices and invites are numbers. Times are seconds, and periods days, from kMidnight.
// Under `forever` the one period is 0.
struct Model {
  struct Name {
    bool revoked = false;
    int64_t prefetch = 0;
    int64_t floor_period = 0;
    size_t floor_generation = 1;
    int64_t revoked_period = 0;
    size_t revoked_generation = 0;
    int64_t last_fetched = 0;
  };
  struct Invite {
    size_t name;
    int64_t expires;
    bool cancelled = false;
    std::optional<size_t> device = {};
  };
  struct Device {
    size_t name;
    bool revoked = false;
  };
  struct Grant {
    int64_t period;
    size_t generation;
    bool history;
  };
  struct Generation {
    int64_t first_period;
    bool serving = true;
  };
  struct Key {
    size_t name;
    size_t generation;
    int64_t period;

    auto operator<=>(const Key&) const = default;
  };

  int64_t PeriodAt(int64_t time) const { return forever ? 0 : time / kDay; }

  void Reinvite(Name& name, bool same_holder) const {
    name.revoked = false;
    if (same_holder) return;
    name.prefetch = 0;
    if (forever) {
      name.floor_generation = std::max(name.floor_generation, name.revoked_generation + 1);
    } else {
      name.floor_period =
          std::max({name.floor_period, name.revoked_period + 1, name.last_fetched + 1});
    }
  }

  bool Enrol(Invite& invite, size_t device) {
    if (invite.cancelled || (invite.device ? *invite.device != device : now >= invite.expires)) {
      return false;
    }
    if (device == devices.size()) devices.push_back({invite.name});
    if (devices[device].name != invite.name || devices[device].revoked) return false;
    invite.device = device;
    return true;
  }

  void Revoke(size_t name) {
    if (names[name].revoked) return;
    names[name].revoked = true;
    names[name].revoked_period = PeriodAt(now);
    names[name].revoked_generation = generations.size();
    for (Device& device : devices) device.revoked |= device.name == name;
    for (Invite& invite : invites) invite.cancelled |= invite.name == name;
    std::erase_if(grants, [&](const auto& grant) {
      return grant.first.first == name || grant.first.second == name;
    });
  }

  // The rule that decides.
  std::string Judge(const Device& device, const Key& key) const {
    if (device.revoked) return "revoked";
    const bool own = key.name == device.name;
    const auto grant = grants.find({key.name, device.name});
    if (!own && grant == grants.end()) return "no grant";
    const Generation& generation = generations[key.generation - 1];
    if (!generation.serving) return "retired";
    if (key.period < generation.first_period) return "before the generation";
    const Name& name = names[key.name];
    if (key.period < name.floor_period || key.generation < name.floor_generation) return "floor";
    if (!own && !grant->second.history &&
        (forever ? key.generation < grant->second.generation : key.period < grant->second.period)) {
      return "before the grant";
    }
    if (key.period > PeriodAt(now + kSkew) + (own ? name.prefetch : 0)) return "early";
    if (key.period > PeriodAt(now))
      return key.period > PeriodAt(now + kSkew) ? "+prefetch" : "+skew";
    return own ? "+own" : "+granted";
  }

  bool forever;
  int64_t now = kDay / 2;
  std::vector<Name> names = std::vector<Name>(kNames);
  std::vector<Invite> invites = {};
  std::vector<Device> devices = {};
  std::map<std::pair<size_t, size_t>, Grant> grants = {};  // By name, then grantee.
  std::vector<Generation> generations = {{0}};
};

// Does each step to both, and compares. Acts go to either of two daemons, and requests to the
// first.
class Walk {
 public:
  Walk(PeriodLength length, uint32_t seed)
      : site_("model", kNoon, {ParameterSet::kNtru1024, length}),
        model_{.forever = length == PeriodLength::kForever},
        dice_(seed) {}

  void Run(int steps) {
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE("step " + std::to_string(step));
      Wait(2);
      Act();
      Request();
    }
    EXPECT_EQ(site_.Count("ledger"), std::to_string(issued_.size()));
    EXPECT_TRUE(site_.authority().health().condition().healthy());
  }

  // How often a rule decided a key.
  int Seen(const std::string& rule) { return seen_[rule]; }

 private:
  uint32_t Below(size_t bound) { return static_cast<uint32_t>(dice_() % bound); }
  // Mostly one of the last few.
  size_t Recent(size_t count, size_t few) {
    return count - 1 - Below(Below(8) == 0 ? count : std::min(count, few));
  }
  static std::vector<Identity> NameOf(size_t name) {
    return Names({"user" + std::to_string(name) + "@example.com"});
  }
  Period PeriodOf(int64_t period) const {
    return Must(Period::Containing(kMidnight + std::chrono::days(period),
                                   model_.forever ? PeriodLength::kForever : PeriodLength::kDay));
  }
  authority::Context& Either() { return Below(2) == 0 ? site_.context() : replica_->context(); }

  void Wait(int64_t seconds) {
    model_.now += seconds;
    site_.clock.Set(kMidnight + std::chrono::seconds(model_.now));
  }

  void Act() {
    int64_t roll = Below(200);
    const auto in = [&](int share) { return (roll -= share) < 0; };
    const size_t name = Below(kNames);
    if (in(30)) return Invite(name);
    if (in(24)) return Enrol();
    if (in(4)) return Cancel(name);
    if (in(8)) return Prefetch(name);
    if (in(44)) return Grant(name, Below(kNames));
    if (in(8)) return Ungrant(name, Below(kNames));
    if (in(5)) return Revoke(name);
    if (in(3)) return RevokeDevice();
    if (in(model_.forever ? 4 : 2)) return Rotate();
    if (in(2)) return Retire();
    if (in(1)) return Must(site_.Restart());
    if (!in(20)) return;
    // To either side of the moment at which the next day's keys are given out, or just on.
    Wait(Below(2) == 0 ? (2 * kDay - kSkew - 6 - model_.now % kDay) % kDay + Below(12)
                       : Below(kDay));
    site_.authority().Maintain();
  }

  void Invite(size_t name) {
    authority::InviteTerms terms{.lifetime = std::chrono::seconds(1 + Below(2 * kDay)),
                                 .same_holder = Below(4) == 0};
    if (!model_.forever && Below(4) == 0) terms.prefetch = Below(4);
    const authority::Invitation made =
        Must(authority::Invite(Either(), {}, NameOf(name), terms)).at(0);
    Model::Name& held = model_.names[name];
    EXPECT_EQ(made.reinstated, held.revoked);
    if (held.revoked) model_.Reinvite(held, terms.same_holder);
    if (terms.prefetch) held.prefetch = *terms.prefetch;
    model_.invites.push_back({name, model_.now + terms.lifetime.count()});
    invites_.push_back(made.invite);
  }

  void Enrol() {
    if (invites_.empty()) return;
    const size_t invite = Recent(invites_.size(), 3);
    const size_t known = model_.devices.size();
    size_t device = known > 0 && Below(6) == 0 ? Recent(known, 4) : known;
    if (Below(3) == 0) device = model_.invites[invite].device.value_or(device);
    EXPECT_EQ(site_.Enrol(invites_[invite], Device(device)).ok(),
              model_.Enrol(model_.invites[invite], device));
  }

  void Cancel(size_t name) {
    uint32_t good = 0;
    for (Model::Invite& invite : model_.invites) {
      if (invite.name != name || invite.device) continue;
      if (!invite.cancelled && model_.now < invite.expires) ++good;
      invite.cancelled = true;
    }
    EXPECT_EQ(Must(authority::CancelInvites(Either(), {}, NameOf(name))).at(0), good);
  }

  void Prefetch(size_t name) {
    const uint32_t periods = Below(4);
    const bool allowed = !model_.names[name].revoked && (periods == 0 || !model_.forever);
    EXPECT_EQ(authority::SetPrefetch(Either(), {}, NameOf(name), periods).ok(), allowed);
    if (allowed) model_.names[name].prefetch = periods;
  }

  void Grant(size_t name, size_t grantee) {
    const bool history = Below(3) == 0;
    const bool allowed =
        name != grantee && !model_.names[name].revoked && !model_.names[grantee].revoked;
    EXPECT_EQ(authority::Grant(Either(), {}, NameOf(name)[0], NameOf(grantee), history).ok(),
              allowed);
    if (!allowed) return;
    const Model::Grant fresh{model_.PeriodAt(model_.now), model_.generations.size(), history};
    model_.grants.try_emplace({name, grantee}, fresh).first->second.history = history;
  }

  void Ungrant(size_t name, size_t grantee) {
    EXPECT_EQ(
        Must(authority::Ungrant(Either(), {}, NameOf(name)[0], NameOf(grantee))).existed.at(0),
        model_.grants.erase({name, grantee}) == 1);
  }

  void Revoke(size_t name) {
    EXPECT_EQ(Must(authority::RevokeIdentities(Either(), {}, NameOf(name))).at(0).already,
              model_.names[name].revoked);
    model_.Revoke(name);
  }

  void RevokeDevice() {
    if (model_.devices.empty()) return;
    const size_t device = Recent(model_.devices.size(), 8);
    const trust::DeviceId id = trust::DeviceIdOf(Device(device).public_key());
    EXPECT_EQ(Must(authority::RevokeDevices(Either(), {}, {&id, 1}, false)).at(0).already,
              model_.devices[device].revoked);
    model_.devices[device].revoked = true;
  }

  void Rotate() {
    model_.generations.push_back({model_.PeriodAt(model_.now)});
    EXPECT_EQ(Must(authority::Rotate(Either(), {})).generation, model_.generations.size());
  }

  void Retire() {
    const size_t place = Recent(model_.generations.size(), 4);
    const bool allowed = place + 1 < model_.generations.size();
    const authority::RetireTerms terms{.force = true, .compromised = Below(2) == 0};
    EXPECT_EQ(authority::Retire(Either(), {}, static_cast<uint32_t>(place + 1), terms).ok(),
              allowed);
    if (allowed) model_.generations[place].serving = false;
  }

  // Mostly next to an edge of some rule.
  Model::Key DrawKey(const Model::Device& device) {
    Model::Key key{Below(3) == 0 ? device.name : Below(kNames),
                   1 + Recent(model_.generations.size(), 1 + Below(3)),
                   model_.PeriodAt(model_.now)};
    const Model::Name& name = model_.names[key.name];
    const auto grant = model_.grants.find({key.name, device.name});
    const uint32_t edge = Below(6);
    std::optional<size_t> generation;
    if (edge == 0) {
      key.period += name.prefetch;
    } else if (edge == 1) {
      key.period = name.floor_period - 1;
      generation = name.floor_generation;
    } else if (edge <= 3 && grant != model_.grants.end()) {
      key.period = grant->second.period - 1;
      generation = grant->second.generation;
    }
    key.period = model_.forever ? 0 : key.period + Below(2);
    if (model_.forever && generation) {
      key.generation = std::clamp<size_t>(*generation - Below(2), 1, model_.generations.size());
    }
    return key;
  }

  void Request() {
    if (model_.devices.empty()) return;
    size_t number = Recent(model_.devices.size(), 8);
    for (int tries = 0; tries < 3 && model_.devices[number].revoked; ++tries) {
      number = Recent(model_.devices.size(), 8);
    }
    const Model::Device& device = model_.devices[number];
    std::set<Model::Key> keys = {DrawKey(device)};
    if (Below(5) == 0) keys.insert(DrawKey(device));

    trust::Wanted wanted{.endorsement = Below(20) == 0};
    Code expected = Code::kOk;
    std::string rules;
    for (const Model::Key& key : keys) {
      wanted.keys.push_back(
          {static_cast<uint32_t>(key.generation), PeriodOf(key.period), NameOf(key.name)[0]});
      const std::string rule = model_.Judge(device, key);
      rules += rule + "; ";
      if (keys.size() == 1) ++seen_[rule];
      if (expected == Code::kOk && rule[0] != '+') {
        expected = rule == "early" ? Code::kTooEarly : Code::kRefused;
      }
    }
    const Result<trust::KeyReply> reply = site_.Fetch(Device(number), wanted);
    ASSERT_EQ(reply.code(), expected) << rules << (reply.ok() ? "" : reply.error().message);
    ComparePublished(number, *keys.begin(), wanted.keys.front());
    if (!reply.ok()) return;

    auto delivered = reply->keys.begin();
    for (const Model::Key& key : keys) {
      const Digest512 digest = Sha512({(delivered++)->secret.Expose()});
      EXPECT_EQ(issued_.try_emplace(key, digest).first->second, digest);
      int64_t& last = model_.names[key.name].last_fetched;
      last = std::max(last, key.period);
    }
  }

  // What senders and verifiers learn from the list.
  void ComparePublished(size_t device, const Model::Key& key, const trust::KeyName& key_name) {
    const RevocationList list = site_.authority().CurrentRevocations();
    EXPECT_EQ(trust::ListsDevice(list, trust::DeviceIdOf(Device(device).public_key()).bytes),
              model_.devices[device].revoked);
    const Model::Name& name = model_.names[key.name];
    trust::Reach reach = trust::Reach::kOpen;
    if ((name.floor_period > 0 && key.period < name.floor_period) ||
        key.generation < name.floor_generation) {
      reach = trust::Reach::kBelowFloor;
    }
    if (name.revoked) reach = trust::Reach::kRevoked;
    EXPECT_EQ(trust::ReachOf(list, key_name.identity, key_name.generation, key_name.period), reach);
  }

  Site site_;
  const std::unique_ptr<authority::Authority> replica_ = site_.OpenReplica(2);
  Model model_;
  std::mt19937 dice_;
  std::vector<trust::Invite> invites_;
  std::map<Model::Key, Digest512> issued_;
  std::map<std::string, int> seen_;
};

// NOMEN_MODEL_SEED=N tries another walk.
uint32_t Seed() {
  const char* chosen = std::getenv("NOMEN_MODEL_SEED");
  return chosen == nullptr ? 1 : static_cast<uint32_t>(std::stoul(chosen));
}

TEST(Model, DailyKeysGoToExactlyThoseWhomTheRulesAllow) {
  Walk walk(PeriodLength::kDay, Seed());
  walk.Run(3000);
  for (const char* rule :
       {"+own", "+granted", "+prefetch", "+skew", "revoked", "no grant", "retired",
        "before the generation", "floor", "before the grant", "early"}) {
    EXPECT_GE(walk.Seen(rule), 10) << rule;
  }
}

TEST(Model, LastingKeysGoToExactlyThoseWhomTheRulesAllow) {
  Walk walk(PeriodLength::kForever, Seed());
  walk.Run(1500);
  for (const char* rule :
       {"+own", "+granted", "revoked", "no grant", "retired", "floor", "before the grant"}) {
    EXPECT_GE(walk.Seen(rule), 10) << rule;
  }
}

}  // namespace
}  // namespace nomen::test
