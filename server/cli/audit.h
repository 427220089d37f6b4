// The three things that `nomend audit` does.

#ifndef NOMEN_SERVER_CLI_AUDIT_H_
#define NOMEN_SERVER_CLI_AUDIT_H_

#include <string_view>

#include "nomen/period.h"
#include "server/cli/context.h"

namespace nomen::daemon_cli {

Status ShowAudit(const Context& context);
Status VerifyAudit(const Context& context);
Status ArchiveAudit(const Context& context);

// A date or a time, or a length of time that is counted back from now.
Result<Time> TimeOrAge(std::string_view flag, std::string_view typed);

}  // namespace nomen::daemon_cli

#endif  // NOMEN_SERVER_CLI_AUDIT_H_
