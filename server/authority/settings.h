// What an authority is given from outside.

#ifndef NOMEN_SERVER_AUTHORITY_SETTINGS_H_
#define NOMEN_SERVER_AUTHORITY_SETTINGS_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/symmetric/random.h"
#include "core/trust/address.h"
#include "core/trust/bundle_contents.h"
#include "os/clock.h"
#include "server/authority/log.h"
#include "server/store/store.h"

namespace nomen::authority {

class Verifier;

// All of these must outlive whatever takes them.
struct Environment {
  store::Store& store;
  const os::Clock& clock;
  Random& random;
  Log& log;
};

// A token bucket: `burst` at once, refilled at `per_minute`. A rate of 0 means no limit.
struct Rate {
  uint32_t per_minute = 0;
  uint32_t burst = 0;
};

// What an operator may change, also while the daemon runs.
struct Settings {
  // These three go into the bundle. With no address, the bundle keeps what it has of all three.
  std::vector<trust::Address> addresses = {};  // Invites carry the first.
  std::vector<std::string> domains = {};       // Canonical. None means any.
  std::vector<trust::OidcIssuer> oidc_issuers = {};

  // How long before a period starts its keys are given out.
  std::chrono::seconds clock_skew = std::chrono::minutes(5);
  // Each device's signed requests, on each daemon.
  Rate device_rate = {.per_minute = 600, .burst = 1200};
  // Extracts a second time and compares, before a key enters the ledger.
  bool extract_twice = false;
  // Judges client certificates and OIDC tokens. Null refuses both.
  std::shared_ptr<const Verifier> verifier = {};
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_SETTINGS_H_
