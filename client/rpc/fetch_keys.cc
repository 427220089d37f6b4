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

Result<Period> Present(const Bundle& bundle, const trust::Standing& standing) {
  return Period::Containing(standing.now, bundle.period_length());
}

}  // namespace

Result<KeyRange> OwnKeys(const Bundle& bundle, const trust::Standing& standing,
                         const Identity& own) {
  KeyRange range{own, {}, standing.first_generation};
  NOMEN_ASSIGN(const Period present, Present(bundle, standing));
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

Result<std::vector<KeyRange>> GrantedKeys(const Bundle& bundle, const trust::Standing& standing) {
  NOMEN_ASSIGN(const Period present, Present(bundle, standing));
  std::vector<KeyRange> ranges;
  for (const auto& [name, first_generation, first_period] : standing.grants) {
    if (first_period <= present && first_generation <= bundle.contents().current().number) {
      ranges.push_back({name, {present}, first_generation});
    }
  }
  return ranges;
}

Result<KeyRange> KeysOfAnother(const Bundle& bundle, const trust::Standing& standing,
                               const Identity& name) {
  NOMEN_ASSIGN(const Period present, Present(bundle, standing));
  const auto grant = std::ranges::find(standing.grants, name, &trust::GrantedName::name);
  return KeyRange{name, {present}, grant == standing.grants.end() ? 1 : grant->first_generation};
}

Result<std::vector<KeyCount>> FetchKeys(Visit& visit, keyring::Home& home,
                                        std::vector<KeyRange> ranges) {
  const Bundle bundle = visit.session().bundle();
  std::vector<KeyCount> counts;
  trust::Wanted wanted;
  const auto send = [&]() -> Status {
    NOMEN_ASSIGN(const trust::KeyReply reply, visit.GetKeys(std::exchange(wanted, {})));
    return home.AddKeys(bundle.fingerprint(), reply.keys);
  };
  for (auto& [name, periods, first_generation] : ranges) {
    std::ranges::sort(periods);
    periods.erase(std::unique(periods.begin(), periods.end()), periods.end());
    KeyCount count{name};
    for (const Period& period : periods) {
      for (const uint32_t generation : GenerationsFor(bundle, period, first_generation)) {
        NOMEN_ASSIGN(const auto held, home.FindKeys(bundle, generation, period, std::vector{name}));
        if (!held.empty() && held.front().ok()) {
          ++count.held_keys;
          continue;
        }
        ++count.new_keys;
        wanted.keys.push_back({generation, period, name});
        if (wanted.keys.size() == trust::kMaxKeysInRequest) NOMEN_TRY(send());
      }
    }
    counts.push_back(std::move(count));
  }
  if (!wanted.keys.empty()) NOMEN_TRY(send());
  return counts;
}

}  // namespace nomen::rpc
