#include "server/rpc/throttle.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <utility>

namespace nomen::rpc {
namespace {

// Whoever has one IPv6 address usually has its whole /64.
std::string NetworkOf(std::string_view host) {
  std::string text(host);
  std::array<uint8_t, sizeof(in6_addr)> address{};
  if (inet_pton(AF_INET6, text.c_str(), address.data()) != 1) return text;
  std::fill(address.begin() + 8, address.end(), 0);
  std::array<char, INET6_ADDRSTRLEN> written{};
  inet_ntop(AF_INET6, address.data(), written.data(), INET6_ADDRSTRLEN);
  return std::string(written.data()) + "/64";
}

}  // namespace

void Throttle::SetRate(FailureRate rate) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(rate_, rate) != rate) debts_.clear();
}

void Throttle::NoteFailure(std::string_view host, Clock::time_point now) {
  std::unique_lock lock(mutex_);
  if (rate_.per_minute == 0) return;
  const std::string key = KeyOf(NetworkOf(host));
  Debt& debt = debts_.try_emplace(key, Debt{now}).first->second;
  // Calls that were under way when the allowance ran out count too, up to as many again.
  debt.paid_at =
      std::min(std::max(debt.paid_at, now) + interval(), now + 2 * interval() * rate_.burst);
  if (!IsOver(debt, now) || std::exchange(debt.reported, true)) return;
  lock.unlock();
  log_.Warn("throttling an address for its failed authentications", {{"address", key}});
}

bool Throttle::IsOver(std::string_view host, Clock::time_point now) const {
  const std::lock_guard lock(mutex_);
  if (debts_.empty()) return false;
  const auto debt = debts_.find(KeyOf(NetworkOf(host)));
  return debt != debts_.end() && IsOver(debt->second, now);
}

void Throttle::Forget(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  std::erase_if(debts_, [&](const auto& each) { return each.second.paid_at <= now; });
}

Throttle::Clock::duration Throttle::interval() const {
  return Clock::duration(std::chrono::minutes(1)) / rate_.per_minute;
}

std::string Throttle::KeyOf(std::string network) const {
  if (debts_.size() >= kMaxHosts && !debts_.contains(network)) return "others";
  return network;
}

bool Throttle::IsOver(const Debt& debt, Clock::time_point now) const {
  return debt.paid_at - now > interval() * (rate_.burst - 1);
}

}  // namespace nomen::rpc
