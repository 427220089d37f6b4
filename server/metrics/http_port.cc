// On CivetWeb itself: prometheus-cpp's exposer, which wraps it, can serve nothing but metrics.

#include "server/metrics/http_port.h"

#include <civetweb.h>

#include <array>
#include <string_view>
#include <utility>

#include "core/base/check.h"

namespace nomen::metrics {
namespace {

// CivetWeb writes "+PORT" for every address of both families.
std::string PortsOption(const trust::Address& address) {
  return address.host() == "::" ? '+' + std::to_string(address.port()) : address.text();
}

class CivetPort final : public HttpPort {
 public:
  explicit CivetPort(Pages pages) : pages_(std::move(pages)) {}
  ~CivetPort() override {
    if (server_ != nullptr) mg_stop(server_);
  }

  Status Listen(const trust::Address& address) {
    if (TryToListen(PortsOption(address))) return {};
    if (address.host() == "::" && failure_.find("cannot create socket") != std::string::npos &&
        TryToListen(std::to_string(address.port()))) {
      return {};  // This machine has no IPv6.
    }
    return Error(Code::kFailed, "cannot serve metrics on " + address.text() + ": " + failure_,
                 "free that port, or choose another place with --metrics HOST:PORT");
  }

 private:
  bool TryToListen(const std::string& ports) {
    // There is no document root, and every request ends in Answer, so it opens no file.
    std::array<const char*, 9> options = {
        "listening_ports",  ports.c_str(), "num_threads", "8", "request_timeout_ms", "2000",
        "max_request_size", "8192",        nullptr};
    mg_callbacks callbacks{};
    callbacks.begin_request = &CivetPort::Answer;
    callbacks.log_message = &CivetPort::Note;
    failure_.clear();
    starting = &failure_;
    server_ = mg_start(&callbacks, this, options.data());
    starting = nullptr;
    return server_ != nullptr;
  }

  // Only the first complaint of a start is kept. Later ones are about what strangers sent.
  static int Note(const mg_connection*, const char* message) {
    if (starting != nullptr && starting->empty()) *starting = message;
    return 1;
  }

  static int Answer(mg_connection* connection) {
    const mg_request_info& request = *mg_get_request_info(connection);
    const std::string_view method = request.request_method;
    const Reply reply = static_cast<const CivetPort*>(request.user_data)
                            ->Find(method, request.local_uri == nullptr ? "" : request.local_uri);
    std::string out = "HTTP/1.1 " + std::to_string(reply.status) + " " +
                      mg_get_response_code_text(connection, reply.status) +
                      "\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8"
                      "\r\nAllow: GET, HEAD\r\nCache-Control: no-store\r\nConnection: close"
                      "\r\nContent-Length: " +
                      std::to_string(reply.text.size()) + "\r\n\r\n";
    if (method != "HEAD") out += reply.text;
    mg_write(connection, out.data(), out.size());
    return reply.status;
  }

  Reply Find(std::string_view method, const std::string& path) const {
    if (method != "GET" && method != "HEAD") return {405, "use GET\n"};
    if (const auto page = pages_.find(path); page != pages_.end()) return page->second();
    std::string text = "the pages are";
    for (const auto& [known, page] : pages_) text.append(" ").append(known);
    return {404, text + "\n"};
  }

  static inline thread_local std::string* starting = nullptr;

  const Pages pages_;
  std::string failure_;
  mg_context* server_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<HttpPort>> HttpPort::Start(const trust::Address& address, Pages pages) {
  auto port = std::make_unique<CivetPort>(std::move(pages));
  NOMEN_TRY(port->Listen(address));
  return port;
}

}  // namespace nomen::metrics
