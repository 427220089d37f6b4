// Where an authority is reached: HOST:PORT (docs/formats/trust.md).

#ifndef NOMEN_CORE_TRUST_ADDRESS_H_
#define NOMEN_CORE_TRUST_ADDRESS_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "nomen/result.h"

namespace nomen::trust {

// Always in its canonical spelling. Immutable.
class Address {
 public:
  static constexpr size_t kMaxSize = 255;

  enum class Kind { kDnsName, kIpv4, kIpv6 };

  // Takes an address as people type it. Fails with kInvalidInput.
  static Result<Address> Parse(std::string_view typed);

  // Takes the canonical spelling alone, as stored and transmitted addresses must have it.
  static Result<Address> ParseCanonical(std::string_view text);

  // Put "dns:///" before this to dial it with gRPC, which reads "unix:80" as a local socket.
  std::string text() const;

  Kind kind() const { return kind_; }
  const std::string& host() const { return host_; }  // Without square brackets.
  uint16_t port() const { return port_; }

  // Whether the host is localhost or a name under it, in 127.0.0.0/8, or ::1.
  bool IsLoopback() const;

  auto operator<=>(const Address&) const = default;

 private:
  Address(Kind kind, std::string host, uint16_t port)
      : kind_(kind), host_(std::move(host)), port_(port) {}

  Kind kind_;
  std::string host_;
  uint16_t port_;
};

// Whether `text` is a canonical DNS name, which cannot be taken for an IP address.
bool IsDnsName(std::string_view text);

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_ADDRESS_H_
