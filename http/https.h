// Small HTTPS requests, over libcurl. The server is always verified, no redirect is followed, and
// both the time and the size of an answer are bounded. `https_proxy` and `no_proxy` apply.

#ifndef NOMEN_HTTP_HTTPS_H_
#define NOMEN_HTTP_HTTPS_H_

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/secret.h"
#include "nomen/result.h"

namespace nomen::http {

struct Options {
  std::string roots = {};  // In PEM, and then trusted alone. Empty means the system's.
  std::chrono::milliseconds timeout = std::chrono::seconds(20);  // For a whole request.
  size_t max_size = size_t{1} << 20;                             // Of an answer's body.
};

struct Response {
  int status;
  SecretBytes body;
};

using Form = std::vector<std::pair<std::string_view, std::string_view>>;

// Fails with kInvalidInput unless it is an https URL in visible ASCII, with no user or fragment.
Status CheckUrl(std::string_view url);

// Any status is a Response. These fail as CheckUrl does, and otherwise with kUnavailable.
// Thread-safe.
Result<Response> Get(const std::string& url, const Options& options);
Result<Response> Post(const std::string& url, const Form& form, const Options& options);

}  // namespace nomen::http

#endif  // NOMEN_HTTP_HTTPS_H_
