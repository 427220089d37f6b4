// The one change that a command makes to an operator's configuration.

#ifndef NOMEN_SERVER_CONFIG_EDIT_H_
#define NOMEN_SERVER_CONFIG_EDIT_H_

#include "server/config/config.h"

namespace nomen::config {

// Makes the file name the store and the seal that `config` names, and keeps all its other lines.
// It makes a file that is missing. On failure, which a symbolic link is, the file is as it was.
Status SaveStoreAndSeal(const os::Path& file, const Config& config);

}  // namespace nomen::config

#endif  // NOMEN_SERVER_CONFIG_EDIT_H_
