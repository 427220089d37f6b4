#include "server/authn/key_cache.h"

#include "authn/discovery.h"
#include "core/base/check.h"

namespace nomen::authn {
namespace {

// Either way round: the clock may have been put back, and threads read it in no order.
bool Within(std::chrono::seconds span, Time a, Time b) { return std::chrono::abs(a - b) < span; }

}  // namespace

Result<KeySet> KeyCache::Fetch() const {
  const http::Options options{.roots = roots_, .timeout = kFetchTimeout};
  NOMEN_ASSIGN(const Json discovery, Discover(issuer_, options));
  const std::string url(discovery["jwks_uri"].text().value_or(""));
  if (const Status usable = http::CheckUrl(url); !usable.ok()) {
    return Error(Code::kUnavailable, "its jwks_uri is unusable: " + usable.error().message);
  }
  NOMEN_ASSIGN(const Json document, GetObject(url, options));
  return KeySet::Parse(document);
}

KeyCache::State KeyCache::Current() {
  const std::lock_guard lock(mutex_);
  return state_;
}

KeyCache::State KeyCache::Refreshed(Time now) {
  std::unique_lock lock(mutex_);
  if (state_.fetching || (state_.tried && Within(kFetchInterval, *state_.tried, now))) {
    return state_;
  }
  state_.fetching = true;
  state_.tried = now;
  lock.unlock();

  Result<KeySet> keys = Fetch();
  if (keys.ok()) {
    log_.Info("fetched an issuer's keys",
              {{"issuer", issuer_}, {"keys", std::to_string(keys->size())}});
  } else {
    log_.Warn("cannot fetch an issuer's keys",
              {{"issuer", issuer_}, {"reason", keys.error().message}, {"hint", keys.error().hint}});
  }

  lock.lock();
  state_.fetching = false;
  state_.failed = !keys.ok();
  if (keys.ok()) {
    state_.keys = std::make_shared<const KeySet>(*std::move(keys));
    state_.fetched = now;
  }
  return state_;
}

Status KeyCache::CheckSignature(const Jwt& token, const Algorithm& algorithm, Time now) {
  using enum KeySet::Verdict;
  const auto judge = [&](const State& state, std::chrono::seconds max_age) {
    const bool usable = state.keys && Within(max_age, state.fetched, now);
    return usable ? state.keys->Judge(token, algorithm) : kUnknownKey;
  };
  State state = Current();
  KeySet::Verdict verdict = judge(state, kFreshFor);
  if (verdict == kUnknownKey) {
    state = Refreshed(now);
    verdict = judge(state, kUsableFor);
  }
  if (verdict == kSigned) return {};
  if (verdict == kForged) return Error(Code::kUnauthenticated, "the token's signature is wrong");
  if (state.fetching) {
    return Error(Code::kOverloaded, "the authority is fetching the keys of " + issuer_,
                 "try again");
  }
  if (state.failed) {
    return Error(Code::kUnavailable, "the authority cannot fetch the keys of " + issuer_,
                 "try again later; its log tells its operator why");
  }
  return Error(Code::kUnauthenticated, "the token is not signed by a key of " + issuer_,
               "if the issuer has only just changed its key, try again in " +
                   std::to_string(kFetchInterval.count()) + " seconds");
}

}  // namespace nomen::authn
