// Where a machine finds the secret of its seal. The seal's kind is stored with the wrapped key, and
// only the members for that kind are used.

#ifndef NOMEN_SEAL_LOCATION_H_
#define NOMEN_SEAL_LOCATION_H_

#include <string>

#include "os/file.h"

namespace nomen::seal {

// Each member is empty if it is not set. In nomend.toml they are the top-level keys seal_key_file,
// seal_passphrase_file, seal_pkcs11_uri and seal_pin_file.
struct Location {
  os::Path key_file = "seal.key";
  os::Path passphrase_file = {};
  std::string pkcs11_uri = {};
  os::Path pin_file = {};

  bool operator==(const Location&) const = default;
};

// A relative `file` is the systemd credential of that name if there is one, and otherwise lies in
// `directory`. An empty one stays empty.
os::Path Locate(const os::Path& file, const os::Path& directory);

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_LOCATION_H_
