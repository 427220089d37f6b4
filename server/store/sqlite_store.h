// The store in one SQLite file, with a write-ahead log and a sync at every commit. Writes that
// arrive during a commit share the next one, and reads wait for neither.

#ifndef NOMEN_SERVER_STORE_SQLITE_STORE_H_
#define NOMEN_SERVER_STORE_SQLITE_STORE_H_

#include <chrono>
#include <memory>

#include "nomen/result.h"
#include "os/file.h"
#include "server/store/schema.h"
#include "server/store/store.h"

namespace nomen::store {

struct SqliteOptions {
  Schema schema = SqliteSchema();
  // How long Scrub waits for older reads to end.
  std::chrono::milliseconds scrub_patience = std::chrono::seconds(20);
  // As OpenStoreToServe.
  bool to_serve = false;
};

// Makes an empty store, for its owner alone. Fails if anything has that name.
Result<std::unique_ptr<Store>> CreateSqliteStore(const os::Path& path,
                                                 const SqliteOptions& options = {});

// Migrates an older schema. Fails with kInvalidInput if the file is another program's or has a
// newer one.
Result<std::unique_ptr<Store>> OpenSqliteStore(const os::Path& path,
                                               const SqliteOptions& options = {});

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SQLITE_STORE_H_
