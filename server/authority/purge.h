// Forgetting what can never be used again (docs/policy.md). The audit records stay.

#ifndef NOMEN_SERVER_AUTHORITY_PURGE_H_
#define NOMEN_SERVER_AUTHORITY_PURGE_H_

#include "nomen/result.h"

namespace nomen::authority {

class Context;

// Ended enrolments, expired tokens and invites that expired unused. It works in short transactions,
// and a bounded number of them, so a backlog may take several calls. True if there may be more.
Result<bool> Purge(Context& context);

}  // namespace nomen::authority

#endif  // NOMEN_SERVER_AUTHORITY_PURGE_H_
