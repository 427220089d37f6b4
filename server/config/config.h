// The daemon's configuration file (docs/daemon.md).

#ifndef NOMEN_SERVER_CONFIG_CONFIG_H_
#define NOMEN_SERVER_CONFIG_CONFIG_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/trust/address.h"
#include "nomen/bytes.h"
#include "os/file.h"
#include "seal/location.h"
#include "server/authn/settings.h"
#include "server/authority/settings.h"

namespace nomen::config {

// Giving keys out early weakens every time lock by as much.
inline constexpr std::chrono::hours kMaxClockSkew(1);

inline constexpr std::string_view kDefaultSealKeyFile = "seal.key";

// [tls]: the operator's own certificate.
struct TlsFiles {
  os::Path certificate_file;
  os::Path key_file;
};

// [admin]: administration from other machines.
struct RemoteAdmin {
  std::optional<trust::Address> listen;  // Always set.
  os::Path ca_file;
  std::vector<std::string> administrators;
};

// [limits], apart from each device's rate, which is in the authority's settings.
struct Limits {
  // For these four, 0 leaves the choice to the server.
  uint32_t workers = 0;
  uint32_t queue = 0;
  uint32_t connections = 0;
  uint32_t heap_mib = 0;
  // Failed authentications from one address. A rate of 0 means no limit.
  uint32_t failures_per_minute = 600;
  uint32_t failure_burst = 2000;
};

// Paths are as they were written. A relative one starts at the state directory.
struct Config {
  authority::Settings settings = {};  // With no addresses, the bundle keeps what it has.
  authn::Settings authn = {};
  std::string store = {};  // A URL. Empty means authority.db in the state directory.
  seal::Location seal = {};
  std::optional<trust::Address> listen = {};
  std::optional<trust::Address> metrics = {};
  std::chrono::seconds drain_delay = {};
  authority::Log::Level log_level = authority::Log::Level::kInfo;
  std::optional<TlsFiles> tls = {};
  std::optional<RemoteAdmin> admin = {};
  Limits limits = {};
};

// Where to listen for clients that dial `address`: on loopback if its host is, else everywhere.
trust::Address ListenAddressFor(const trust::Address& address);

// These take what an operator typed, and fail with kInvalidInput. A repeated one is left out.
Status AddAddress(std::string_view typed, authority::Settings& settings);
Status AddDomain(std::string_view typed, authority::Settings& settings);

// Fails with kInvalidInput, and gives the place as `name`:line.
Result<Config> ParseConfig(ByteView saved, const std::string& name);
Result<Config> LoadConfig(const os::Path& path);

// A commented file that sets the addresses, domains, store and seal of `config`, and leaves the
// rest at their defaults.
std::string FirstConfigText(const Config& config);

}  // namespace nomen::config

#endif  // NOMEN_SERVER_CONFIG_CONFIG_H_
