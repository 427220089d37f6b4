// An authority's keys and bundle, from a seed and without a daemon. Link nomen_test_authority_keys.

#ifndef NOMEN_TESTS_SUPPORT_AUTHORITY_KEYS_H_
#define NOMEN_TESTS_SUPPORT_AUTHORITY_KEYS_H_

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/falcon/falcon.h"
#include "core/ibe/master_key.h"
#include "core/trust/bundle_contents.h"
#include "nomen/bundle.h"
#include "tests/support/fakes.h"

namespace nomen::test {

// When the first generation starts: a Monday, in 2026-W02.
inline constexpr Time kAuthorityStart = std::chrono::sys_days(std::chrono::year(2026) / 1 / 5);

// Making one takes three key generations, so tests that only read should use Shared. Every call
// ends the test on failure.
class AuthorityKeys {
 public:
  // One generation, the address localhost:7443, any domain, and a TLS anchor that no TLS accepts.
  AuthorityKeys(std::string_view seed, ParameterSet set, PeriodLength length = PeriodLength::kWeek);

  // The same one on every call, with weekly periods.
  static const AuthorityKeys& Shared(ParameterSet set = ParameterSet::kNtru1024);

  const Bundle& bundle() const { return bundle_; }
  const falcon::PrivateKey& root_key() const { return root_key_; }
  const ibe::MasterKey& master_key(uint32_t generation = 1) const;
  const falcon::PrivateKey& endorsement_key(uint32_t generation = 1) const;

  // A user key, as the authority delivers it and as a recipient uses it.
  SecretBytes Extract(const Period& period, const Identity& identity,
                      uint32_t generation = 1) const;
  ibe::UserKey UserKey(const Period& period, const Identity& identity,
                       uint32_t generation = 1) const;

  // Signs an edited copy of bundle().contents() with the next serial, and leaves bundle() alone.
  Bundle Sign(trust::BundleContents contents) const;

  // Adds a generation that starts at `now`, and replaces bundle().
  void Rotate(Time now);

 private:
  trust::Generation AddGeneration(ParameterSet set, Time start);
  Bundle FirstBundle(ParameterSet set, PeriodLength length);

  mutable SeededRandom random_;
  falcon::PrivateKey root_key_;
  std::vector<ibe::MasterKey> master_keys_;
  std::vector<falcon::PrivateKey> endorsement_keys_;
  Bundle bundle_;
};

// The same key for the same seed.
falcon::PrivateKey DeviceKey(std::string_view seed, ParameterSet set = ParameterSet::kNtru1024);

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_AUTHORITY_KEYS_H_
