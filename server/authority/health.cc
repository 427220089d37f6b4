#include "server/authority/health.h"

#include <algorithm>
#include <utility>

namespace nomen::authority {

Condition Health::condition() const {
  const std::lock_guard lock(mutex_);
  return condition_;
}

void Health::Observe(Observer observer) {
  const std::lock_guard lock(mutex_);
  observer_ = std::move(observer);
  Notify();
}

void Health::StoreFailed(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (condition_.store_fault == reason) return;
  condition_.store_fault = reason;
  log_.Error("the store failed; no key leaves until it works", {{"reason", reason}});
  Notify();
}

void Health::StoreCommitted() {
  const std::lock_guard lock(mutex_);
  if (!condition_.store_fault) return;
  condition_.store_fault.reset();
  log_.Info("the store works again");
  Notify();
}

void Health::RaiseAlarm(const std::string& what) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string>& alarms = condition_.alarms;
  if (std::ranges::find(alarms, what) != alarms.end()) return;
  if (alarms.size() == kMaxAlarms) alarms.erase(alarms.begin());
  alarms.push_back(what);
  log_.Error("alarm", {{"reason", what}});
  Notify();
}

void Health::Notify() const {
  if (observer_) observer_(condition_);
}

}  // namespace nomen::authority
