#include "server/store/open.h"

#include <filesystem>
#include <system_error>

#include "server/store/postgres_store.h"
#include "server/store/postgres_url.h"
#include "server/store/sqlite_store.h"

namespace nomen::store {
namespace {

constexpr std::string_view kSqlite = "sqlite:";

// A mistyped URL, or libpq's other notation, must not pass for a path: messages show paths, and it
// may hold a password.
bool LooksLikePath(std::string_view text) {
  if (text.empty() || text.find("://") != std::string_view::npos) return false;
  if (text.starts_with('/') || text.starts_with('.')) return true;
  return text.find_first_of(":=") == std::string_view::npos;
}

}  // namespace

std::optional<os::Path> SqlitePath(std::string_view url) {
  if (!url.starts_with(kSqlite)) {
    return LooksLikePath(url) ? std::optional<os::Path>(url) : std::nullopt;
  }
  url.remove_prefix(kSqlite.size());
  if (url.starts_with("///")) url.remove_prefix(2);
  if (url.empty() || url.starts_with("//")) return std::nullopt;
  return os::Path(url);
}

std::string DescribeStore(std::string_view url) {
  if (const std::optional<os::Path> path = SqlitePath(url)) return path->string();
  const Result<PostgresUrl> parsed = PostgresUrl::Parse(url);
  return parsed.ok() ? parsed->description() : "an unusable URL";
}

Result<std::unique_ptr<Store>> OpenStore(std::string_view url, IfAbsent if_absent) {
  if (const std::optional<os::Path> path = SqlitePath(url)) {
    std::error_code unknown;
    if (if_absent == IfAbsent::kCreate && !std::filesystem::exists(*path, unknown)) {
      return CreateSqliteStore(*path);
    }
    return OpenSqliteStore(*path);
  }
  if (PostgresUrl::HasScheme(url)) return OpenPostgresStore(url, if_absent);
  return Error(Code::kInvalidInput, "the store is neither a path nor a URL of a known kind",
               "give a path, sqlite:PATH or postgresql://USER@HOST/DATABASE");
}

Result<std::unique_ptr<Store>> OpenStoreToServe(std::string_view url) {
  const std::optional<os::Path> path = SqlitePath(url);
  return path ? OpenSqliteStore(*path, {.to_serve = true}) : OpenStore(url);
}

}  // namespace nomen::store
