// The store in one SQLite file, with a write-ahead log and a sync at every commit. Writes that
// arrive during a commit share the next one, and reads wait for neither.

#ifndef NOMEN_SERVER_STORE_SQLITE_STORE_H_
#define NOMEN_SERVER_STORE_SQLITE_STORE_H_

#include <memory>

#include "nomen/result.h"
#include "os/file.h"
#include "server/store/store.h"

namespace nomen::store {

// Makes an empty store, for its owner alone. Fails if anything has that name.
Result<std::unique_ptr<Store>> CreateSqliteStore(const os::Path& path);

// Fails with kInvalidInput if the file is another program's or has a newer schema.
Result<std::unique_ptr<Store>> OpenSqliteStore(const os::Path& path);

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SQLITE_STORE_H_
