// One call of the admin service, without its transport.

#ifndef NOMEN_SERVER_ADMIN_CALL_H_
#define NOMEN_SERVER_ADMIN_CALL_H_

#include <cstddef>
#include <functional>
#include <utility>

#include "server/audit/record.h"
#include "server/authority/authority.h"

namespace nomen::admin {

struct Call {
  authority::Context& context() const { return authority.context(); }

  authority::Authority& authority;
  authority::Actor by;
  audit::Continue go_on;  // Fails once the caller has gone.
};

// Gives false at the end of the stream, and also if the stream was cut.
template <typename Request>
using Requests = std::function<bool(Request&)>;

// Gathers results into responses of a moderate size.
template <typename Response>
class Responses {
 public:
  explicit Responses(std::function<Status(const Response&)> send) : send_(std::move(send)) {}

  Response* operator->() { return &pending_; }

  // Call it once `result`, a part of the pending response, is filled in.
  template <typename Part>
  Status Added(const Part& result) {
    size_ += result.ByteSizeLong() + 1;
    return size_ < kSize ? Status() : Flush();
  }

  // Sends what is pending, if anything is.
  Status Flush() {
    if (pending_.ByteSizeLong() == 0) return {};
    Status status = send_(pending_);
    pending_.Clear();
    size_ = 0;
    return status;
  }

 private:
  static constexpr size_t kSize = size_t{64} << 10;

  const std::function<Status(const Response&)> send_;
  Response pending_;
  size_t size_ = 0;
};

}  // namespace nomen::admin

#endif  // NOMEN_SERVER_ADMIN_CALL_H_
