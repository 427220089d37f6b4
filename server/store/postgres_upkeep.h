// What the PostgreSQL store does to its tables as a whole.

#ifndef NOMEN_SERVER_STORE_POSTGRES_UPKEEP_H_
#define NOMEN_SERVER_STORE_POSTGRES_UPKEEP_H_

#include <chrono>

#include "nomen/result.h"
#include "server/store/open.h"
#include "server/store/postgres_connection.h"
#include "server/store/schema.h"

namespace nomen::store {

// Queues the start of a transaction that no other write overlaps. It reads committed rows, not a
// snapshot, which would date from before its wait for the lock.
Status BeginExclusive(PostgresConnection& connection);

// Takes the database to the schema's last version, by all the steps or none. It leaves the
// connection without time-outs.
Status MigratePostgres(PostgresConnection& connection, Schema schema, IfAbsent if_absent);

// As Store::Scrub.
Status ScrubPostgres(PostgresConnection& connection, std::chrono::milliseconds patience);

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_POSTGRES_UPKEEP_H_
