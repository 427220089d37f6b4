// How the agent says what it was doing when something failed.

#ifndef NOMEN_CLIENT_RPC_ERRORS_H_
#define NOMEN_CLIENT_RPC_ERRORS_H_

#include <string>
#include <string_view>
#include <utility>

#include "core/envelope/encrypt.h"
#include "nomen/result.h"

namespace nomen::rpc {

// Puts what was being done before an error, and gives it a next step if it has none.
template <typename Outcome>
Outcome While(const std::string& doing, Outcome outcome, const char* hint = "") {
  if (outcome.ok()) return outcome;
  const Error& error = outcome.error();
  // To callers, kDamaged means their message. Here it is a reply that failed its checks.
  if (error.code == Code::kDamaged) {
    return Error(Code::kFailed, doing + ": " + error.message,
                 "try again; if it lasts, tell the authority's operator");
  }
  return Error(error.code, doing + ": " + error.message, error.hint.empty() ? hint : error.hint);
}

// The same for a request for keys. A refusal of one names its identity and period already, and
// lacks only the authority.
template <typename Outcome>
Outcome WhileFetching(const std::string& what, const Bundle& bundle, Outcome outcome) {
  constexpr std::string_view kRefusal = "no key for ";
  if (outcome.ok()) return outcome;
  Error error = outcome.error();
  std::string doing = what;
  const size_t colon = error.message.find(": ");
  if (error.message.starts_with(kRefusal) && colon != std::string::npos) {
    doing = error.message.substr(0, colon);
    error.message.erase(0, colon + 2);
  }
  return While(doing + " from " + envelope::AuthorityName(bundle), Outcome(std::move(error)),
               "ask the authority's operator");
}

// The authority was reached, and turned the device away.
inline bool IsRefusal(Code code) {
  return code == Code::kRefused || code == Code::kUnauthenticated;
}

inline bool IsOutage(Code code) { return code == Code::kUnavailable || code == Code::kOverloaded; }

}  // namespace nomen::rpc

#endif  // NOMEN_CLIENT_RPC_ERRORS_H_
