// The flags that send an administrative command to another machine, and the files that they name.

#ifndef NOMEN_SERVER_CLI_REMOTE_H_
#define NOMEN_SERVER_CLI_REMOTE_H_

#include <array>
#include <optional>
#include <string>

#include "command_line/command.h"
#include "core/base/secret.h"
#include "core/trust/address.h"
#include "nomen/bundle.h"

namespace nomen::daemon_cli {

inline constexpr std::array<command_line::Flag, 4> kRemoteFlags = {{
    {"--server", "HOST:PORT", "Ask the daemon at this admin port, instead of the local one"},
    {"--bundle", "FILE", "With --server: the authority's bundle, by which it is recognised"},
    {"--cert", "FILE", "With --server: an administrator's certificate chain, in PEM"},
    {"--key", "FILE", "With --server: the certificate's private key, in PEM"},
}};

// The last three are in PEM.
struct Remote {
  trust::Address address;
  std::string tls_name;
  std::string anchors;  // Never empty.
  std::string certificates;
  SecretBytes key;
};

// The bundle's TLS anchors, in PEM.
std::string AnchorsOf(const Bundle& bundle);

// Nothing without those flags. Fails with kInvalidInput unless all four are given and the key is
// the certificate's.
Result<std::optional<Remote>> FindRemote(const command_line::Arguments& arguments);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_REMOTE_H_
