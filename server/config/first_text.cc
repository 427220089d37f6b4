// The file that `nomend init` writes.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/hex.h"
#include "server/config/config.h"

namespace nomen::config {
namespace {

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const std::array byte = {static_cast<uint8_t>(c)};
    if (byte[0] < 0x20 || byte[0] == 0x7f) {
      quoted.append("\\u00").append(ToHex(byte));
      continue;
    }
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + "\"";
}

std::string ListOf(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list.append(list.empty() ? "" : ", ").append(Quoted(item));
  return "[" + list + "]";
}

// With no value, the line is a comment that shows the example.
std::string Line(std::string_view key, std::string_view value, std::string_view example) {
  return (value.empty() ? "# " : "") + std::string(key) + " = " +
         Quoted(value.empty() ? example : value) + "\n";
}

constexpr std::string_view kRest = R"(
# Where to listen. The default is the first address's port: on loopback if its host is, and
# otherwise on every interface. `nomend serve --listen` overrides this.
# listen = "[::]:7443"

# Where to serve /metrics, /healthz and /readyz, over plain HTTP to anyone. The default is nowhere.
# metrics = "127.0.0.1:9443"

# How long before a period starts its keys are given out, for clocks that run ahead. At most "1h".
# clock_skew = "5m"

# Extracts each new key twice and compares, for hardware that an attacker can reach.
# extract_twice = false

# How long to go on serving after SIGTERM while saying "not ready", for a load balancer to notice.
# drain_delay = "0s"

# The least that is logged: "info", "warning" or "error".
# log_level = "info"

# Keys that belong to no table must stay above this line.

# A certificate of your own, for callers that do not have the bundle. Nomen's clients need none.
# [tls]
# certificate_file = "fullchain.pem"
# key_file = "privkey.pem"

# Administration from other machines, by client certificates that chain to `ca_file` and hold one of
# these email, DNS or URI names. An administrator can obtain every key.
# [admin]
# listen = "[::]:7444"
# ca_file = "admin-ca.pem"
# administrators = ["alice@example.com"]

# Each device's signed requests, and each address's failed authentications. A rate of 0 is no limit.
# [limits]
# device_requests_per_minute = 600
# device_burst = 1200
# failures_per_minute = 600
# failure_burst = 2000

# Enrolment by client certificate. Repeat the table for each CA.
# [[certificate_authority]]
# file = "fleet-ca.pem"
# names = ["*.fleet.example.com"]

# Enrolment by single sign-on. Repeat the table for each issuer.
# [[oidc_issuer]]
# issuer = "https://login.example.com"
# client_id = "nomen"
# names = ["*@example.com"]
)";

}  // namespace

std::string FirstConfigText(const Config& config) {
  std::vector<std::string> addresses;
  addresses.reserve(config.settings.addresses.size());
  for (const trust::Address& each : config.settings.addresses) addresses.push_back(each.text());
  const seal::Location& seal = config.seal;
  const std::string key_file = seal.key_file == kDefaultSealKeyFile ? "" : seal.key_file.string();

  std::string text =
      R"(# The configuration of a Nomen authority. `nomend serve` reads it when it starts and on SIGHUP, and
# refuses keys that it does not know. Relative paths start at this directory.

# What clients dial, as HOST:PORT, in order of preference. They are published in the bundle, and
# invites carry the first.
addresses = )";
  text += ListOf(addresses) + R"(

# Addresses outside these domains cannot be invited, and senders are stopped from encrypting to
# them by mistake. They are published in the bundle. An empty list allows any.
domains = )";
  text += ListOf(config.settings.domains) + R"(

# Where the state lives. The default is authority.db in this directory.
)";
  text += Line("store", config.store, "postgresql://nomen@db.example.com/nomen") + R"(
# What opens the authority's secrets. Only the lines for its kind of seal are used. Keep these files
# on another volume, and a copy of this directory alone opens nothing.
)";
  text += Line("seal_key_file", key_file, kDefaultSealKeyFile);
  text += Line("seal_passphrase_file", seal.passphrase_file.string(), "/run/secrets/passphrase");
  text += Line("seal_pkcs11_uri", seal.pkcs11_uri, "pkcs11:token=nomen;object=seal");
  text += Line("seal_pin_file", seal.pin_file.string(), "/run/secrets/pin");
  return text.append(kRest);
}

}  // namespace nomen::config
