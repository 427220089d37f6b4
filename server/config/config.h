// The daemon's configuration file (docs/daemon.md).

#ifndef NOMEN_SERVER_CONFIG_CONFIG_H_
#define NOMEN_SERVER_CONFIG_CONFIG_H_

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "core/trust/address.h"
#include "nomen/bytes.h"
#include "os/file.h"
#include "server/authority/settings.h"

namespace nomen::config {

// Giving keys out early weakens every time lock by as much.
inline constexpr std::chrono::hours kMaxClockSkew(1);

inline constexpr std::string_view kDefaultSealKeyFile = "seal.key";

struct Config {
  authority::Settings settings = {};
  std::optional<trust::Address> listen = {};
  os::Path seal_key_file = kDefaultSealKeyFile;  // From the state directory, if it is relative.

  // `listen`, or else the first address's port: on loopback if its host is, else everywhere.
  trust::Address ListenAddress() const;
};

// These take what an operator typed, and fail with kInvalidInput. A repeated one is left out.
Status AddAddress(std::string_view typed, authority::Settings& settings);
Status AddDomain(std::string_view typed, authority::Settings& settings);

// Fails with kInvalidInput, and gives the place as `name`:line.
Result<Config> ParseConfig(ByteView saved, const std::string& name);
Result<Config> LoadConfig(const os::Path& path);

// A commented file that sets these addresses and domains, and leaves the rest at their defaults.
std::string FirstConfigText(const authority::Settings& settings);

}  // namespace nomen::config

#endif  // NOMEN_SERVER_CONFIG_CONFIG_H_
