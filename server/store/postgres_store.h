// The store in a PostgreSQL database, for any number of replicas (docs/stores.md).
//
// Writes take one advisory lock, so they run one after another across all replicas, as they do on
// SQLite, and none has to be tried again. Those of one process share a commit. Reads take no lock.

#ifndef NOMEN_SERVER_STORE_POSTGRES_STORE_H_
#define NOMEN_SERVER_STORE_POSTGRES_STORE_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <string_view>

#include "nomen/result.h"
#include "server/store/open.h"
#include "server/store/schema.h"
#include "server/store/store.h"

namespace nomen::store {

struct PostgresOptions {
  Schema schema = PostgresSchema();
  // Connections for reads. One more writes, and Scrub opens its own.
  size_t readers = 8;
  // For the server to answer one statement.
  std::chrono::milliseconds answer_patience = std::chrono::seconds(60);
  // For the write lock, or a connection to read with.
  std::chrono::milliseconds turn_patience = std::chrono::seconds(20);
  // The server ends a write whose replica falls silent for this long, and so frees the lock.
  std::chrono::milliseconds silence_patience = std::chrono::seconds(15);
  // How long Scrub waits for older transactions to end.
  std::chrono::milliseconds scrub_patience = std::chrono::seconds(20);
};

// As OpenStore.
Result<std::unique_ptr<Store>> OpenPostgresStore(std::string_view url, IfAbsent if_absent,
                                                 const PostgresOptions& options = {});

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_POSTGRES_STORE_H_
