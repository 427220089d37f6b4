#include "server/store/postgres_url.h"

#include <libpq-fe.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "core/base/printable.h"

namespace nomen::store {
namespace {

constexpr size_t kNone = std::string_view::npos;

Error BadUrl() {
  return {Code::kInvalidInput, "the store's PostgreSQL URL is malformed or has an unknown option",
          "write postgresql://USER@HOST:PORT/DATABASE?OPTION=VALUE, with any @ / ? % or space "
          "in a part as %40 %2F %3F %25 or %20"};
}

// Where a password has a bare @ / or ?, libpq takes some of it for a host or a database, and then
// shows that in its errors.
bool HasStrayDelimiter(std::string_view text) {
  text.remove_prefix(text.find("://") + 3);
  const size_t at = text.rfind('@');
  return at != kNone && text.find_first_of("@/?") != at;
}

std::string_view Find(const PQconninfoOption* options, std::string_view keyword) {
  for (; options->keyword != nullptr; ++options) {
    if (options->keyword == keyword && options->val != nullptr) return options->val;
  }
  return {};
}

std::string_view TakeItem(std::string_view& list) {
  const std::string_view item = list.substr(0, list.find(','));
  list.remove_prefix(std::min(list.size(), item.size() + 1));
  return item;
}

std::string Describe(const PQconninfoOption* options) {
  std::string text = "postgresql://";
  if (const std::string_view user = Find(options, "user"); !user.empty()) {
    text.append(user).append("@");
  }
  std::string_view ports = Find(options, "port");
  for (std::string_view hosts = Find(options, "host"); !hosts.empty();) {
    const std::string host(TakeItem(hosts));
    text += host.find(':') == kNone ? host : "[" + host + "]";
    if (const std::string_view port = TakeItem(ports); !port.empty()) text.append(":").append(port);
    if (!hosts.empty()) text += ",";
  }
  return Printable(text.append("/").append(Find(options, "dbname")));
}

}  // namespace

bool PostgresUrl::HasScheme(std::string_view text) {
  return text.starts_with("postgresql://") || text.starts_with("postgres://");
}

Result<PostgresUrl> PostgresUrl::Parse(std::string_view text) {
  if (!HasScheme(text) || text.find('\0') != kNone || HasStrayDelimiter(text)) return BadUrl();
  WipedVector<char> copy(text.begin(), text.end());
  copy.push_back('\0');
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(copy.data(), nullptr), PQconninfoFree);
  if (!options) return BadUrl();
  // In USER:PASSWORD/DATABASE the host was forgotten, and the password reads as a port.
  if (Find(options.get(), "port").find_first_not_of("0123456789,") != kNone) return BadUrl();
  return PostgresUrl(std::move(copy), Describe(options.get()));
}

}  // namespace nomen::store
