#include "server/store/schema.h"

#include <string>

namespace nomen::store {

Result<Schema> StepsAfter(uint64_t version, Schema schema) {
  if (version <= schema.size()) return schema.subspan(version);
  return Error(Code::kInvalidInput,
               "the database has schema version " + std::to_string(version) +
                   ", and this nomend knows none after " + std::to_string(schema.size()),
               "run the newer nomend that last used it");
}

Status ExpectVersion(uint64_t version, Schema schema) {
  if (version == schema.size()) return {};
  return Error(Code::kUnavailable,
               "the database has changed to schema version " + std::to_string(version) +
                   ", and this nomend uses version " + std::to_string(schema.size()),
               "restart it, as the newest nomend that uses this database");
}

Error NotOurDatabase() {
  return {Code::kInvalidInput, "the database is not that of a Nomen authority",
          "check the store's path or URL"};
}

}  // namespace nomen::store
