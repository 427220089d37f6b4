#include "client/rpc/fetch_keys.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"

namespace nomen::rpc {
namespace {

// If no serving generation has the period, this gives the newest, and the authority says why not.
std::vector<uint32_t> GenerationsFor(const Bundle& bundle, const Period& period, uint32_t first) {
  std::vector<uint32_t> numbers;
  const std::optional<Time> end = period.end();
  for (const trust::Generation& generation : bundle.contents().generations) {
    if (generation.state == trust::GenerationState::kServing && generation.number >= first &&
        (!end.has_value() || generation.start < *end)) {
      numbers.push_back(generation.number);
    }
  }
  if (numbers.empty()) numbers.push_back(bundle.contents().current().number);
  return numbers;
}

}  // namespace

Result<KeyRange> PermittedKeys(const Bundle& bundle, const trust::Standing& standing) {
  KeyRange range{{}, standing.first_generation};
  NOMEN_ASSIGN(const Period present, Period::Containing(standing.now, bundle.period_length()));
  Period period = std::max(present, standing.first_period);
  if (period > standing.last_period ||
      range.first_generation > bundle.contents().current().number) {
    return range;
  }
  range.periods.push_back(period);
  while (period < standing.last_period) {
    NOMEN_ASSIGN(period, period.After(1));
    range.periods.push_back(period);
  }
  return range;
}

Result<Fetched> FetchKeys(Session& session, keyring::Home& home,
                          const falcon::PrivateKey& device_key, const Identity& name,
                          KeyRange range) {
  std::vector<Period>& periods = range.periods;
  std::ranges::sort(periods);
  periods.erase(std::unique(periods.begin(), periods.end()), periods.end());
  Fetched fetched{session.bundle(), name};
  const Bundle& bundle = fetched.bundle;
  trust::Wanted wanted;
  const auto send = [&]() -> Status {
    NOMEN_ASSIGN(const trust::KeyReply reply,
                 session.GetKeys(std::exchange(wanted, {}), device_key));
    fetched.new_keys += reply.keys.size();
    return home.AddKeys(bundle.fingerprint(), reply.keys);
  };
  for (const Period& period : periods) {
    for (const uint32_t generation : GenerationsFor(bundle, period, range.first_generation)) {
      NOMEN_ASSIGN(const auto held, home.FindKeys(bundle, generation, period, std::vector{name}));
      if (!held.empty() && held.front().ok()) {
        ++fetched.held_keys;
        continue;
      }
      wanted.keys.push_back({generation, period, name});
      if (wanted.keys.size() == trust::kMaxKeysInRequest) NOMEN_TRY(send());
    }
  }
  if (!wanted.keys.empty()) NOMEN_TRY(send());
  return fetched;
}

}  // namespace nomen::rpc
