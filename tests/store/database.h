// A new database of either kind, and the fixture of the tests that both must pass.

#ifndef NOMEN_TESTS_STORE_DATABASE_H_
#define NOMEN_TESTS_STORE_DATABASE_H_

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/check.h"
#include "server/store/store.h"
#include "tests/support/files.h"
#include "tests/support/results.h"

namespace nomen::store {

using test::IsOk;
using test::Must;

enum class Kind { kSqlite, kPostgres };
void PrintTo(Kind kind, std::ostream* out);

class Database {
 public:
  // It has the tables, and no rows.
  explicit Database(Kind kind);

  const std::string& url() const { return url_; }
  // For test::Postgres.
  const std::string& name() const { return name_; }

  // As a later nomend would, whose schema has these further steps.
  Result<std::unique_ptr<Store>> Open(
      const std::vector<const char*>& later_steps = {},
      std::chrono::milliseconds scrub_patience = std::chrono::minutes(1));

  // Runs one statement past the store, and gives the integer that it selects, or 0.
  uint64_t Sql(const std::string& sql) const;

  // Whether the text is anywhere in the database's files, its log included.
  bool FilesHold(std::string_view text) const;

 private:
  const Kind kind_;
  const test::ScratchDirectory scratch_;
  std::string name_;
  std::string url_;
  std::vector<std::vector<const char*>> schemas_;
};

// Keeps a read or a write open on another thread.
class Held {
 public:
  // `run` calls its argument from within the transaction. This returns once it has.
  explicit Held(const std::function<Status(const std::function<void()>&)>& run);
  ~Held();

  Status Release();

 private:
  std::promise<void> release_;
  const std::future<void> released_ = release_.get_future();
  std::future<Status> result_;
};

class StoreTest : public testing::Test {
 protected:
  explicit StoreTest(Kind kind) : database_(kind), store_(Must(database_.Open())) {}

  template <typename... Rows>
  Status Put(const Rows&... rows) {
    return store_->Write([&](Transaction& tx) {
      Status status;
      static_cast<void>(((status = tx.Put(rows)).ok() && ...));
      return status;
    });
  }

  // Gives the value of `ask`, which returns a Result.
  template <typename Ask>
  static auto Read(Store& store, Ask ask) {
    decltype(ask(std::declval<Reader&>())) answer = Error(Code::kFailed, "it was not run");
    Must(store.Read([&](Reader& reader) {
      answer = ask(reader);
      return Status();
    }));
    return Must(std::move(answer));
  }
  template <typename Ask>
  auto Read(Ask ask) {
    return Read(*store_, ask);
  }

  template <typename Row>
  std::vector<Row> List(const Query<Row>& query = {}) {
    return Read([&](Reader& reader) { return reader.List(query); });
  }
  template <typename Row>
  uint64_t Count(const Query<Row>& query = {}) {
    return Read([&](Reader& reader) { return reader.Count(query); });
  }

  Database database_;
  std::unique_ptr<Store> store_;
};

class BothStores : public testing::WithParamInterface<Kind>, public StoreTest {
 protected:
  BothStores() : StoreTest(GetParam()) {}
};

#define NOMEN_ON_BOTH_STORES(suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(Kind::kSqlite, Kind::kPostgres), \
                           testing::PrintToStringParamName())

inline Time At(int64_t seconds) { return Time(std::chrono::seconds(seconds)); }
inline Bytes BytesOf(std::string_view text) { return {text.begin(), text.end()}; }
inline Digest DigestOf(uint64_t number) {
  return {static_cast<uint8_t>(number >> 8), static_cast<uint8_t>(number)};
}
inline MarkRow Mark(uint8_t kind, int64_t time = 1) { return {kind, At(time)}; }
inline AuditRow Record(uint64_t replica, uint64_t sequence) {
  return {replica, sequence, At(1), 1, {}, {}, {}, DigestOf(sequence)};
}

}  // namespace nomen::store

#endif  // NOMEN_TESTS_STORE_DATABASE_H_
