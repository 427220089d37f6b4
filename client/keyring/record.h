// The frame around every file of a keyring (docs/formats/keyring.md): its version, a public and a
// secret part, and a checksum that also covers its name.

#ifndef NOMEN_CLIENT_KEYRING_RECORD_H_
#define NOMEN_CLIENT_KEYRING_RECORD_H_

#include <optional>
#include <string>

#include "client/keyring/store.h"

namespace nomen::keyring {

struct Record {
  Bytes body;
  SecretBytes secret = {};
  bool sealed = false;  // Then `secret` is in a box, which vault.h opens.
};

File MakeFile(const std::string& name, const Record& record);
Status WriteRecord(Store& store, const std::string& name, const Record& record);

// Nothing if there is no such file. A damaged one is kDamaged, and may be replaced. One that is
// unreadable, or of a later version or an unknown seal, is kFailed, and must be left alone.
Result<std::optional<Record>> ReadRecord(const Store& store, const std::string& name);

// kDamaged, for a body that does not parse.
Error DamagedRecord(const Store& store, const std::string& name);

// kFailed, for a file that has `what`.
Error TooNew(const Store& store, const std::string& name, const std::string& what);

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_RECORD_H_
