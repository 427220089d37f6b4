// The tables of each store, as the steps that made them (docs/formats/state.md).

#ifndef NOMEN_SERVER_STORE_SCHEMA_H_
#define NOMEN_SERVER_STORE_SCHEMA_H_

#include <cstdint>
#include <span>

#include "nomen/result.h"

namespace nomen::store {

// "NOMN". It marks an SQLite file, and is the first key of our advisory locks in PostgreSQL.
inline constexpr uint32_t kApplicationId = 0x4e4f4d4e;

// Step i is a script that takes a database from version i to version i + 1. A step that has been
// released never changes: a later one is added to both stores.
using Schema = std::span<const char* const>;

Schema SqliteSchema();
Schema PostgresSchema();

// The steps that a database of that version still needs. A newer one is kInvalidInput.
Result<Schema> StepsAfter(uint64_t version, Schema schema);

// For each transaction of a store that is open: another program may have migrated it since.
Status ExpectVersion(uint64_t version, Schema schema);

// kInvalidInput.
Error NotOurDatabase();

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_SCHEMA_H_
