#include "client/rpc/connection.h"

#include <algorithm>
#include <array>
#include <string>
#include <thread>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/trust/bundle_contents.h"

namespace nomen::rpc {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kFirstPause{100};
constexpr milliseconds kLongestPause{3200};

// From a half to all of `ceiling`, so that devices which were refused together return apart.
Result<milliseconds> Jittered(milliseconds ceiling, Random& random) {
  std::array<uint8_t, 2> drawn;
  NOMEN_TRY(random.Fill(drawn));
  return ceiling / 2 + ceiling / 2 * Decoder(drawn).U16() / 65535;
}

}  // namespace

Deadline DeadlineAfter(milliseconds timeout) {
  // Callers write milliseconds::max() for no limit, which would overflow the clock.
  constexpr milliseconds kLongest = std::chrono::days(365);
  return Deadline::clock::now() + std::clamp(timeout, milliseconds(0), kLongest);
}

Connection::Connection(const Network& network, const trust::Address& address)
    : network_(network), addresses_{address} {}

Connection::Connection(const Network& network, const Bundle& bundle,
                       const std::optional<trust::Address>& first)
    : network_(network), bundle_(bundle), addresses_(bundle.contents().addresses) {
  if (!first.has_value()) return;
  std::erase(addresses_, *first);
  addresses_.insert(addresses_.begin(), *first);
}

Result<Bytes> Connection::Try(Method method, trust::SignedRequest request, const Check& check,
                              size_t shares) {
  if (channel_ == nullptr) {
    std::optional<TlsTrust> tls;
    if (bundle_.has_value()) {
      tls = TlsTrust{bundle_->contents().tls_anchors, bundle_->contents().tls_name};
    }
    NOMEN_ASSIGN(channel_, network_.online.Open(addresses_[current_], tls));
  }
  // An equal share of the time, so that an address which never answers leaves some for the rest.
  const Deadline now = Deadline::clock::now();
  const Deadline deadline = now + (network_.deadline - now) / static_cast<int>(shares);
  Result<Bytes> reply = channel_->Call(method, request, deadline);
  if (!reply.ok() && channel_->FailedToConnect()) unconnected_.push_back(addresses_[current_]);
  if (reply.ok() && check) NOMEN_TRY(check(*reply));
  // Anyone could be speaking, so this is no refusal by the authority and no advice to pass on.
  if (!reply.ok() && !bundle_.has_value()) {
    return Error(reply.code() == Code::kOverloaded ? Code::kOverloaded : Code::kUnavailable,
                 reply.error().message);
  }
  return reply;
}

Result<Bytes> Connection::Call(Method method, trust::SignedRequest request, const Check& check) {
  for (milliseconds ceiling = kFirstPause;; ceiling = std::min(2 * ceiling, kLongestPause)) {
    std::string failures;
    std::string hint;
    bool overloaded = false;
    unconnected_.clear();
    for (size_t left = addresses_.size(); left > 0; --left) {
      // The caller needs some time too, if it is to go back to an address that did not connect.
      Result<Bytes> reply = Try(method, request, check, left + (unconnected_.empty() ? 0 : 1));
      if (reply.code() != Code::kUnavailable && reply.code() != Code::kOverloaded) return reply;
      overloaded = overloaded || reply.code() == Code::kOverloaded;
      failures.append(failures.empty() ? "" : "; ").append(addresses_[current_].text());
      failures.append(": ").append(reply.error().message);
      if (hint.empty()) hint = reply.error().hint;
      // An overloaded server is spared a new handshake for each try.
      if (addresses_.size() > 1 || reply.code() == Code::kUnavailable) channel_.reset();
      current_ = (current_ + 1) % addresses_.size();
    }
    if (!overloaded) {
      if (hint.empty())
        hint = "check the network and that the authority is serving, then try again";
      return Error(Code::kUnavailable, failures, hint);
    }
    NOMEN_ASSIGN(const milliseconds pause, Jittered(ceiling, network_.random));
    if (Deadline::clock::now() + pause >= network_.deadline) {
      return Error(Code::kOverloaded, failures, "try again later");
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace nomen::rpc
