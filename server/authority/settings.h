// What an authority is given from outside.

#ifndef NOMEN_SERVER_AUTHORITY_SETTINGS_H_
#define NOMEN_SERVER_AUTHORITY_SETTINGS_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "core/symmetric/random.h"
#include "core/trust/address.h"
#include "os/clock.h"
#include "server/authority/log.h"
#include "server/store/store.h"

namespace nomen::authority {

// All of these must outlive whatever takes them.
struct Environment {
  store::Store& store;
  const os::Clock& clock;
  Random& random;
  Log& log;
};

// What an operator may change between runs.
struct Settings {
  std::vector<trust::Address> addresses = {};  // At least one. Invites carry the first.
  std::vector<std::string> domains = {};       // Canonical. None means any.
  // How long before a period starts its keys are given out.
  std::chrono::seconds clock_skew = std::chrono::minutes(5);
  // Names this daemon's audit chain. Daemons that share a store each need their own.
  uint64_t replica = 1;
};

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_SETTINGS_H_
