// The plugin's two state machines. Each takes the commands of the client's phase, and conducts its
// own. A failure is one of the connection; any other is told to the client.

#ifndef NOMEN_CLIENT_AGE_PLUGIN_MACHINES_H_
#define NOMEN_CLIENT_AGE_PLUGIN_MACHINES_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "client/age_plugin/connection.h"
#include "core/base/purpose.h"
#include "nomen/keyring.h"

namespace nomen::age {

// The body of our stanza is a whole message, whose plaintext is this purpose and then the file key.
inline constexpr std::string_view kStanzaType = "nomen";
inline constexpr Purpose kWrappedKey = "nomen/v1/age";
inline constexpr size_t kFileKeySize = 16;

Status Wrap(const Keyring& keyring, std::span<const Stanza> commands, Connection& client);
Status Unwrap(const Keyring& keyring, std::span<const Stanza> commands, Connection& client);

// Fails with kInvalidInput unless `command` adds the plugin's one identity.
Status CheckIdentity(const Stanza& command);

}  // namespace nomen::age

#endif  // NOMEN_CLIENT_AGE_PLUGIN_MACHINES_H_
