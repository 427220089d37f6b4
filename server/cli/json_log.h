// The daemon's log: one JSON object a line on standard error.

#ifndef NOMEN_SERVER_CLI_JSON_LOG_H_
#define NOMEN_SERVER_CLI_JSON_LOG_H_

#include "server/authority/log.h"

namespace nomen::daemon_cli {

// It is never destroyed, since gRPC's threads may log while the process exits.
authority::Log& JsonLog();

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_JSON_LOG_H_
