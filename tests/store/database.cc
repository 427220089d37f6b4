#include "tests/store/database.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "server/store/open.h"
#include "server/store/postgres_store.h"
#include "server/store/sqlite_connection.h"
#include "server/store/sqlite_store.h"
#include "tests/support/postgres.h"

namespace nomen::store {
namespace {

using test::Postgres;

// A server deletes files as it runs, and one that has gone holds nothing.
bool AnyFileHolds(const os::Path& directory, std::string_view text) {
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    std::error_code gone;
    if (!entry.is_regular_file(gone)) continue;
    std::ostringstream contents;
    contents << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    if (contents.view().find(text) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

void PrintTo(Kind kind, std::ostream* out) {
  *out << (kind == Kind::kSqlite ? "Sqlite" : "Postgres");
}

Database::Database(Kind kind) : kind_(kind), url_(scratch_ / "store.db") {
  if (kind == Kind::kPostgres) {
    name_ = Postgres::Shared().NewDatabase();
    url_ = Postgres::Shared().Url(name_);
  }
  Must(OpenStore(url_, IfAbsent::kCreate));
}

Result<std::unique_ptr<Store>> Database::Open(const std::vector<const char*>& later_steps,
                                              std::chrono::milliseconds scrub_patience) {
  const Schema known = kind_ == Kind::kSqlite ? SqliteSchema() : PostgresSchema();
  std::vector<const char*>& schema = schemas_.emplace_back(known.begin(), known.end());
  schema.insert(schema.end(), later_steps.begin(), later_steps.end());
  if (kind_ == Kind::kSqlite) {
    return OpenSqliteStore(url_, {.schema = schema, .scrub_patience = scrub_patience});
  }
  return OpenPostgresStore(url_, IfAbsent::kFail,
                           {.schema = schema, .scrub_patience = scrub_patience});
}

uint64_t Database::Sql(const std::string& sql) const {
  if (kind_ == Kind::kSqlite) return Must(Must(SqliteConnection::Open(url_))->Number(sql));
  const std::vector<std::string> rows = Postgres::Shared().Sql(name_, sql);
  return rows.empty() ? 0 : std::stoull(rows.back());
}

bool Database::FilesHold(std::string_view text) const {
  if (kind_ == Kind::kSqlite) return AnyFileHolds(scratch_.path(), text);
  const os::Path& data = Postgres::Shared().data_directory();
  const uint64_t id = Sql("SELECT oid FROM pg_database WHERE datname = current_database()");
  return AnyFileHolds(data / "base" / std::to_string(id), text) ||
         AnyFileHolds(data / "pg_wal", text);
}

Held::Held(const std::function<Status(const std::function<void()>&)>& run) {
  std::promise<void> enter;
  const std::future<void> entered = enter.get_future();
  result_ = std::async(std::launch::async, [this, run, enter = std::move(enter)]() mutable {
    bool paused = false;
    Status status = run([&] {
      paused = true;
      enter.set_value();
      released_.wait();
    });
    if (!paused) enter.set_value();
    return status;
  });
  entered.wait();
}

Held::~Held() {
  if (result_.valid()) static_cast<void>(Release());
}

Status Held::Release() {
  release_.set_value();
  return result_.get();
}

}  // namespace nomen::store
