// The frame around every file of a keyring (docs/formats/keyring.md): its version, its seal and a
// checksum that also covers its name.

#ifndef NOMEN_CLIENT_KEYRING_RECORD_H_
#define NOMEN_CLIENT_KEYRING_RECORD_H_

#include <optional>
#include <string>

#include "client/keyring/store.h"

namespace nomen::keyring {

File MakeRecord(const std::string& name, ByteView body);
Status WriteRecord(Store& store, const std::string& name, ByteView body);

// Nothing if there is no such file. A damaged one is kDamaged, and may be replaced. One that is
// unreadable, or of a later version or an unknown seal, is kFailed, and must be left alone.
Result<std::optional<SecretBytes>> ReadRecord(const Store& store, const std::string& name);

// kDamaged, for a body that does not parse.
Error DamagedRecord(const Store& store, const std::string& name);

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_RECORD_H_
