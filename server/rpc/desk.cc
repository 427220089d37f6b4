#include "server/rpc/desk.h"

#include <utility>

namespace nomen::rpc {
namespace {

// A request that cannot be read has proved nothing either. Nor has an enrolment that is refused, as
// with a spent invite; but a device that is refused a key is known, and has a limit of its own.
bool IsFailedAuthentication(metrics::Method method, Code answer) {
  return answer == Code::kUnauthenticated || answer == Code::kInvalidInput ||
         answer == Code::kDamaged ||
         (answer == Code::kRefused && method == metrics::Method::kEnroll);
}

}  // namespace

Status Desk::Admit(std::string_view peer, size_t bytes, std::function<void()> work) const {
  const bool suspect = throttle.IsOver(HostOfPeer(peer), Throttle::Clock::now());
  if (suspect && connections.HasFailed(peer)) {
    ++traffic.throttled;
    return Error(Code::kOverloaded, "too many requests from this address have failed",
                 "try again in a minute");
  }
  Status queued = pool.Submit(std::move(work), {bytes, suspect});
  if (queued.code() == Code::kOverloaded) ++traffic.overloaded;
  return queued;
}

void Desk::Note(std::string_view peer, metrics::Method method, Code answer) const {
  if (!IsFailedAuthentication(method, answer)) return;
  connections.NoteFailure(peer);
  throttle.NoteFailure(HostOfPeer(peer), Throttle::Clock::now());
}

}  // namespace nomen::rpc
