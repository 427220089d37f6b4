// Where the programs look for the user's keyring.

#ifndef NOMEN_CLIENT_KEYRING_LOCATION_H_
#define NOMEN_CLIENT_KEYRING_LOCATION_H_

#include "os/program.h"

namespace nomen::keyring {

inline constexpr os::StateLocation kHomeLocation = {"--home", "NOMEN_HOME", "XDG_DATA_HOME",
                                                    ".local/share", "nomen"};

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_LOCATION_H_
