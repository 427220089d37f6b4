#include "server/store/postgres_connection.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/printable.h"

namespace nomen::store {
namespace {

constexpr Oid kByteaType = 17;
constexpr Oid kBigintType = 20;
constexpr int kBinary = 1;

// These bound the memory of a transaction of any size, here and in the server.
constexpr size_t kMaxQueuedStatements = 1024;
constexpr size_t kMaxQueuedBytes = size_t{1} << 20;
constexpr int kRowsInAFetch = 512;

// The arrays that libpq takes. They point into `values`.
struct Parameters {
  explicit Parameters(Values values)
      : count(static_cast<int>(values.size())), formats(values.size(), kBinary) {
    integers.reserve(values.size());  // So that they stay where they are.
    for (const Value& value : values) {
      if (value.kind == Value::Kind::kInteger) {
        integers.push_back(htobe64(static_cast<uint64_t>(value.integer)));
        Add(kBigintType, {reinterpret_cast<const char*>(&integers.back()), sizeof(uint64_t)});
      } else {
        // A null pointer would be NULL.
        Add(kByteaType, value.bytes.empty() ? std::string_view("") : AsText(value.bytes));
      }
    }
  }

  void Add(Oid type, std::string_view bytes) {
    NOMEN_CHECK(bytes.size() <= INT32_MAX);
    types.push_back(type);
    data.push_back(bytes.data());
    lengths.push_back(static_cast<int>(bytes.size()));
    size += bytes.size();
  }

  int count;
  std::vector<int> formats;
  std::vector<uint64_t> integers;
  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> lengths;
  size_t size = 0;
};

Status ForEachRow(const PGresult* result, const std::function<Status(Values)>& visit) {
  std::vector<Value> values(static_cast<size_t>(PQnfields(result)));
  for (int row = 0; row < PQntuples(result); ++row) {
    int column = 0;
    for (Value& value : values) {
      value = ToValue(AsBytes({PQgetvalue(result, row, column),
                               static_cast<size_t>(PQgetlength(result, row, column))}));
      if (PQftype(result, column++) == kBigintType) value = ToValue(Decoder(value.bytes).U64());
    }
    NOMEN_TRY(visit(values));
  }
  return {};
}

// libpq gives a line for each host that it tried, and indented lines of advice.
std::string OneLine(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    if (part.empty() || part.starts_with('\t')) continue;
    line.append(line.empty() ? "" : "; ").append(part);
  }
  return Printable(line);
}

// Not the detail, which may quote a row.
std::string_view MessageOf(const PGresult* result) {
  const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  return message != nullptr ? message : PQresultErrorMessage(result);
}

}  // namespace

void PostgresConnection::Clear::operator()(pg_result* result) const { PQclear(result); }

Result<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(
    const PostgresUrl& url, std::chrono::milliseconds patience) {
  // The URL overrides what comes before it, and not what comes after. A host that vanishes is
  // noticed in about 15 seconds.
  const auto settings = std::to_array<std::pair<const char*, const char*>>({
      {"fallback_application_name", "nomend"},
      {"connect_timeout", "5"},
      {"keepalives_idle", "5"},
      {"keepalives_interval", "2"},
      {"keepalives_count", "5"},
      {"tcp_user_timeout", "15000"},
      {"dbname", url.Expose()},
      {"target_session_attrs", "read-write"},
      {nullptr, nullptr},
  });
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : settings) {
    keywords.push_back(keyword);
    values.push_back(value);
  }
  std::unique_ptr<PostgresConnection> connection(new PostgresConnection(patience));
  PGconn* server = connection->server_ = PQconnectdbParams(keywords.data(), values.data(), 1);
  if (PQstatus(server) != CONNECTION_OK || PQsetnonblocking(server, 1) != 0 ||
      PQenterPipelineMode(server) != 1) {
    return Error(Code::kUnavailable,
                 "cannot reach the database: " + OneLine(PQerrorMessage(server)),
                 "check the store's URL and password, and that a primary is running");
  }
  PQsetNoticeReceiver(server, OnNotice, connection.get());
  return connection;
}

PostgresConnection::~PostgresConnection() { PQfinish(server_); }

// If its wait for a synchronous standby is cancelled, COMMIT succeeds with only a warning. A
// failover could lose that transaction, so no key may leave on the strength of it. The warning has
// no code of its own, and its text may be translated.
void PostgresConnection::OnNotice(void* self, const pg_result* notice) {
  const char* source = PQresultErrorField(notice, PG_DIAG_SOURCE_FILE);
  if (source != nullptr && std::string_view(source).ends_with("syncrep.c")) {
    static_cast<PostgresConnection*>(self)->unconfirmed_ = MessageOf(notice);
  }
}

Status PostgresConnection::Send(const std::string& sql, Values values, Sink sink) {
  if (failure_) return *failure_;
  const Parameters parameters(values);
  std::string& name = prepared_[sql];
  if (name.empty()) {
    name = std::to_string(prepared_.size());
    NOMEN_TRY(Queued(PQsendPrepare(server_, name.c_str(), sql.c_str(), parameters.count,
                                   parameters.types.data()),
                     sql.size(), nullptr));
  }
  return Queued(PQsendQueryPrepared(server_, name.c_str(), parameters.count, parameters.data.data(),
                                    parameters.lengths.data(), parameters.formats.data(), kBinary),
                parameters.size, std::move(sink));
}

Status PostgresConnection::SendOnce(const std::string& sql, Values values) {
  if (failure_) return *failure_;
  const Parameters parameters(values);
  return Queued(PQsendQueryParams(server_, sql.c_str(), parameters.count, parameters.types.data(),
                                  parameters.data.data(), parameters.lengths.data(),
                                  parameters.formats.data(), kBinary),
                parameters.size, nullptr);
}

Status PostgresConnection::Queued(int accepted, size_t size, Sink sink) {
  if (accepted != 1) return FailAsLibpqSays();
  awaited_.push_back(std::move(sink));
  queued_bytes_ += size;
  if (awaited_.size() < kMaxQueuedStatements && queued_bytes_ < kMaxQueuedBytes) return {};
  return Flush();
}

// Each statement is answered by one result and then a null, and the Sync by a result of its own.
Status PostgresConnection::Flush() {
  if (failure_) return *failure_;
  if (awaited_.empty()) return {};
  if (PQpipelineSync(server_) != 1) return FailAsLibpqSays();
  queued_bytes_ = 0;
  for (const Sink& sink : std::exchange(awaited_, {})) {
    NOMEN_ASSIGN(last_, NextAnswer());
    if (!last_) return FailAsLibpqSays();
    const ExecStatusType status = PQresultStatus(last_.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      return Fail(MessageOf(last_.get()));
    }
    if (sink) {
      NOMEN_TRY(ForEachRow(last_.get(), [&](Values row) {
        sink(row);
        return Status();
      }));
    }
    NOMEN_ASSIGN(const Answer more, NextAnswer());
    if (more) return Fail(MessageOf(more.get()));
  }
  NOMEN_ASSIGN(const Answer sync, NextAnswer());
  if (!sync) return FailAsLibpqSays();
  if (PQresultStatus(sync.get()) != PGRES_PIPELINE_SYNC) return Fail(MessageOf(sync.get()));
  if (!unconfirmed_.empty()) return Fail(unconfirmed_);
  return {};
}

// It reads while it writes, since a server with answers to send may stop reading.
Result<PostgresConnection::Answer> PostgresConnection::NextAnswer() {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  while (true) {
    const int unsent = PQflush(server_);
    if (PQisBusy(server_) == 0) return Answer(PQgetResult(server_));
    if (unsent < 0) return FailAsLibpqSays();
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return Fail("the server gave no answer in time");
    pollfd wanted{.fd = PQsocket(server_), .events = POLLIN, .revents = 0};
    if (unsent > 0) wanted.events |= POLLOUT;
    if (poll(&wanted, 1, static_cast<int>(left.count())) < 0 && errno != EINTR) {
      return Fail("cannot wait for the server");
    }
    // A server that hangs up may have said why, and that is then the next result.
    if (PQconsumeInput(server_) != 1 && PQisBusy(server_) != 0) return FailAsLibpqSays();
  }
}

Status PostgresConnection::Stream(const std::string& sql, Values values,
                                  const std::function<Status(Values)>& visit) {
  const std::string cursor = "scan" + std::to_string(open_cursors_);
  NOMEN_TRY(SendOnce("DECLARE " + cursor + " NO SCROLL CURSOR FOR " + sql, values));
  ++open_cursors_;
  const Status fetched = Fetch(cursor, visit);
  --open_cursors_;
  const Status closed = SendOnce("CLOSE " + cursor);
  return fetched.ok() ? closed : fetched;
}

Status PostgresConnection::Fetch(const std::string& cursor,
                                 const std::function<Status(Values)>& visit) {
  const std::string fetch = "FETCH " + std::to_string(kRowsInAFetch) + " FROM " + cursor;
  while (true) {
    NOMEN_TRY(SendOnce(fetch));
    NOMEN_TRY(Flush());
    const Answer rows = std::move(last_);
    NOMEN_TRY(ForEachRow(rows.get(), visit));
    if (PQntuples(rows.get()) < kRowsInAFetch) return {};
  }
}

Result<uint64_t> PostgresConnection::Change(const std::string& sql, Values values) {
  NOMEN_TRY(Run(sql, values));
  return uint64_t{std::strtoull(PQcmdTuples(last_.get()), nullptr, 10)};
}

Error PostgresConnection::Fail(std::string_view why) {
  failure_.emplace(Code::kUnavailable, "the database failed: " + OneLine(why));
  awaited_.clear();
  PQfinish(std::exchange(server_, nullptr));
  return *failure_;
}

Error PostgresConnection::FailAsLibpqSays() { return Fail(PQerrorMessage(server_)); }

}  // namespace nomen::store
