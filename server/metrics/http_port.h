// The monitoring port: a few pages over plain HTTP, for anyone who can reach it.

#ifndef NOMEN_SERVER_METRICS_HTTP_PORT_H_
#define NOMEN_SERVER_METRICS_HTTP_PORT_H_

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/trust/address.h"
#include "nomen/result.h"

namespace nomen::metrics {

struct Reply {
  int status;
  std::string text;
};

class HttpPort {
 public:
  // By path. They are called on the port's own threads.
  using Pages = std::map<std::string, std::function<Reply()>>;

  static Result<std::unique_ptr<HttpPort>> Start(const trust::Address& address, Pages pages);

  // Waits for the pages that are being made.
  virtual ~HttpPort() = default;
};

}  // namespace nomen::metrics

#endif  // NOMEN_SERVER_METRICS_HTTP_PORT_H_
