// The commands of `nomen` (docs/commands.md).

#ifndef NOMEN_CLIENT_CLI_COMMANDS_H_
#define NOMEN_CLIENT_CLI_COMMANDS_H_

#include "client/cli/context.h"
#include "nomen/result.h"

namespace nomen::cli {

Status RunTrust(const Context& context);
Status RunEnroll(const Context& context);
Status RunFetch(const Context& context);
Status RunEncrypt(const Context& context);
Status RunDecrypt(const Context& context);
Status RunStatus(const Context& context);

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_COMMANDS_H_
