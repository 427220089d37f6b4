#include "tests/support/authority_keys.h"

#include <utility>

#include "core/keygen/keygen.h"
#include "tests/support/results.h"

namespace nomen::test {

AuthorityKeys::AuthorityKeys(std::string_view seed, ParameterSet set, PeriodLength length)
    : random_(seed),
      root_key_(Must(GenerateSigningKey(trust::kRootKeyParams, random_))),
      bundle_(FirstBundle(set, length)) {}

const AuthorityKeys& AuthorityKeys::Shared(ParameterSet set) {
  if (set == ParameterSet::kNtru1024) {
    static const AuthorityKeys small("the shared ntru-1024 authority", set);
    return small;
  }
  static const AuthorityKeys large("the shared ntru-2048 authority", set);
  return large;
}

const ibe::MasterKey& AuthorityKeys::master_key(uint32_t generation) const {
  return master_keys_.at(generation - 1);
}

const falcon::PrivateKey& AuthorityKeys::endorsement_key(uint32_t generation) const {
  return endorsement_keys_.at(generation - 1);
}

SecretBytes AuthorityKeys::Extract(const Period& period, const Identity& identity,
                                   uint32_t generation) const {
  const ibe::MasterKey& master = master_key(generation);
  return Must(master.Extract(master.public_key().LabelOf(period, identity)));
}

ibe::UserKey AuthorityKeys::UserKey(const Period& period, const Identity& identity,
                                    uint32_t generation) const {
  const ibe::MasterPublicKey& master = master_key(generation).public_key();
  return Must(ibe::UserKey::Parse(master, master.LabelOf(period, identity),
                                  Extract(period, identity, generation).Expose()));
}

Bundle AuthorityKeys::Sign(trust::BundleContents contents) const {
  ++contents.serial;
  return Must(trust::SignBundle(std::move(contents), root_key_, random_));
}

void AuthorityKeys::Rotate(Time now) {
  trust::BundleContents contents = bundle_.contents();
  contents.generations.push_back(AddGeneration(contents.parameter_set, now));
  contents.Stamp(now);
  bundle_ = Must(trust::SignBundle(std::move(contents), root_key_, random_));
}

trust::Generation AuthorityKeys::AddGeneration(ParameterSet set, Time start) {
  const ibe::Params& params = ibe::ParamsOf(set);
  master_keys_.push_back(Must(GenerateMasterKey(params, random_)));
  endorsement_keys_.push_back(Must(GenerateSigningKey(params.signatures, random_)));
  return {static_cast<uint32_t>(master_keys_.size()), trust::GenerationState::kServing, start,
          master_keys_.back().public_key(), endorsement_keys_.back().public_key()};
}

Bundle AuthorityKeys::FirstBundle(ParameterSet set, PeriodLength length) {
  trust::BundleContents contents;
  contents.parameter_set = set;
  contents.period_length = length;
  contents.addresses = {Must(trust::Address::Parse("localhost:7443"))};
  contents.generations = {AddGeneration(set, kAuthorityStart)};
  contents.tls_name = "authority.test";
  contents.tls_anchors = {{0x30, 0x00}};  // An empty DER sequence.
  contents.Stamp(kAuthorityStart);
  return Must(trust::SignBundle(std::move(contents), root_key_, random_));
}

falcon::PrivateKey DeviceKey(std::string_view seed, ParameterSet set) {
  SeededRandom random(seed);
  return Must(GenerateSigningKey(ibe::ParamsOf(set).signatures, random));
}

}  // namespace nomen::test
