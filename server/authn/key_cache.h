// Keeps an issuer's keys current. Anyone can send a token, so no number of tokens makes more than
// one fetch in kFetchInterval, or holds up more than one thread.

#ifndef NOMEN_SERVER_AUTHN_KEY_CACHE_H_
#define NOMEN_SERVER_AUTHN_KEY_CACHE_H_

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "nomen/period.h"
#include "server/authn/key_set.h"
#include "server/authority/log.h"

namespace nomen::authn {

// Thread-safe.
class KeyCache {
 public:
  static constexpr std::chrono::seconds kFetchInterval{10};
  static constexpr std::chrono::seconds kFetchTimeout{5};  // For each of its two requests.
  // Older keys are fetched again, which is how one that the issuer withdrew stops working.
  static constexpr std::chrono::minutes kFreshFor{10};
  // They serve until this age if that fails.
  static constexpr std::chrono::minutes kUsableFor{60};

  KeyCache(std::string issuer, std::string roots, authority::Log& log)
      : issuer_(std::move(issuer)), roots_(std::move(roots)), log_(log) {}

  // Fails with kUnauthenticated, with kUnavailable if the issuer cannot be asked, and with
  // kOverloaded while another thread asks it.
  Status CheckSignature(const Jwt& token, const Algorithm& algorithm, Time now);

 private:
  struct State {
    std::shared_ptr<const KeySet> keys = {};
    Time fetched = {};
    std::optional<Time> tried = {};
    bool failed = false;  // The last try did.
    bool fetching = false;
  };

  State Current();
  // Fetches, unless it is too soon or another thread is at it.
  State Refreshed(Time now);
  Result<KeySet> Fetch() const;

  const std::string issuer_;
  const std::string roots_;
  authority::Log& log_;

  std::mutex mutex_;
  State state_;
};

}  // namespace nomen::authn

#endif  // NOMEN_SERVER_AUTHN_KEY_CACHE_H_
