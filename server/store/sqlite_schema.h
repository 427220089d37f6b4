// The tables of the SQLite store, and their versions.

#ifndef NOMEN_SERVER_STORE_SQLITE_SCHEMA_H_
#define NOMEN_SERVER_STORE_SQLITE_SCHEMA_H_

#include "nomen/result.h"
#include "server/store/sqlite_connection.h"

namespace nomen::store {

// Lays out an empty database.
Status CreateSchema(SqliteConnection& connection);

// Fails with kInvalidInput unless the database is an authority's, in a version that we know.
Status CheckSchema(SqliteConnection& connection);

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SQLITE_SCHEMA_H_
