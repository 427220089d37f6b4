// Makes a CPU profile safe to hand out.
//
// A sample is the return addresses on one stack. Where code has no unwinding tables the profiler
// guesses, and may then record some other word of that stack, which could be part of a key.

#ifndef NOMEN_SERVER_PROFILE_CODE_ONLY_H_
#define NOMEN_SERVER_PROFILE_CODE_ONLY_H_

#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen::profile {

// Takes and gives gperftools' format. Each stack is cut at its first word that is not in executable
// memory, and the map of memory keeps its executable lines alone. Fails with kFailed.
Result<Bytes> KeepCodeOnly(ByteView profile);

}  // namespace nomen::profile

#endif  // NOMEN_SERVER_PROFILE_CODE_ONLY_H_
