// Opens a store by its URL: a path, `sqlite:PATH`, or `postgresql://...` as libpq reads it. No
// error holds a password.

#ifndef NOMEN_SERVER_STORE_OPEN_H_
#define NOMEN_SERVER_STORE_OPEN_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "nomen/result.h"
#include "os/file.h"
#include "server/store/store.h"

namespace nomen::store {

enum class IfAbsent { kFail, kCreate };

// Brings an older schema up to date. kCreate makes the SQLite file, or the tables in an existing
// PostgreSQL database; a store that is there already is opened as it is. Fails with kInvalidInput
// for a bad URL, another program's database or a newer schema, and with kUnavailable if the
// database cannot be reached.
Result<std::unique_ptr<Store>> OpenStore(std::string_view url,
                                         IfAbsent if_absent = IfAbsent::kFail);

// As OpenStore, for a daemon. A SQLite file has one at a time, by whatever path it is reached, and
// a second fails with kFailed. Other commands may still open it.
Result<std::unique_ptr<Store>> OpenStoreToServe(std::string_view url);

// The file that the URL names, if it is SQLite's.
std::optional<os::Path> SqlitePath(std::string_view url);

// The URL without its password or options, for logs and messages.
std::string DescribeStore(std::string_view url);

}  // namespace nomen::store

#endif  // NOMEN_SERVER_STORE_OPEN_H_
