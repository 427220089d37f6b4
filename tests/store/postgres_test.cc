// What only the PostgreSQL store does. replicas_test.py restarts and fails over whole servers.

#include "tests/support/postgres.h"

#include <array>
#include <csignal>
#include <set>
#include <thread>

#include "server/store/open.h"
#include "server/store/postgres_store.h"
#include "server/store/postgres_url.h"
#include "tests/store/database.h"

namespace nomen::store {
namespace {

using std::chrono::milliseconds;
using test::Postgres;

constexpr const char* kOurSessions =
    " FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'nomend'";

testing::AssertionResult Fails(const auto& result, Code code, std::string_view part) {
  if (result.ok()) return testing::AssertionFailure() << "it succeeded";
  const std::string text = result.error().message + "; " + result.error().hint;
  return testing::AssertionResult(result.code() == code && text.find(part) != std::string::npos &&
                                  text.find(Postgres::Shared().password()) == std::string::npos)
         << text;
}

class PostgresTest : public StoreTest {
 protected:
  PostgresTest() : StoreTest(Kind::kPostgres) {}

  std::unique_ptr<Store> OpenWith(const PostgresOptions& options) const {
    return Must(OpenPostgresStore(database_.url(), IfAbsent::kFail, options));
  }

  void EndSessions() const {
    database_.Sql(std::string("SELECT count(pg_terminate_backend(pid, 60000))") + kOurSessions);
  }

  void Await(const std::string& count) const {
    for (int tries = 0; database_.Sql(count) == 0; ++tries) {
      ASSERT_LT(tries, 3000) << count;
      std::this_thread::sleep_for(milliseconds(20));
    }
  }

  // A write of mark 1 that stops half way.
  static Held HoldWrite(Store& store) {
    return Held([&store](const auto& pause) {
      return store.Write([&](Transaction& tx) -> Status {
        NOMEN_TRY(tx.Put(Mark(1)));
        NOMEN_TRY(tx.FindMark(1));
        pause();
        return {};
      });
    });
  }

  Postgres& server_ = Postgres::Shared();
};

TEST(PostgresUrlTest, ABadUrlIsRefusedAndNotRepeated) {
  for (const char* url :
       {"postgresql://al:hun@ter2@db.example/d", "postgresql://al:hunter2/x@db.example/d",
        "postgresql://al:hunter2/d", "postgresql://al:hunter2%zz@db.example/d",
        "postgresql://db.example/d?pasword=hunter2", "host=db.example password=hunter2",
        "postgress://al:hunter2@db.example/d", "postgresql:/al:hunter2@db.example/d"}) {
    const Result<PostgresUrl> parsed = PostgresUrl::Parse(url);
    ASSERT_EQ(parsed.code(), Code::kInvalidInput) << url;
    EXPECT_EQ((parsed.error().message + DescribeStore(url)).find("ter2"), std::string::npos);
  }
}

TEST_F(PostgresTest, WhatCannotBeOpenedIsNamedWithoutThePassword) {
  EXPECT_TRUE(Fails(OpenStore(server_.Url("absent")), Code::kUnavailable, "does not exist"));
  EXPECT_TRUE(Fails(OpenStore(server_.Url(database_.name(), "stranger")), Code::kUnavailable,
                    "password authentication failed"));
  const std::string other = server_.NewDatabase();
  EXPECT_TRUE(Fails(OpenStore(server_.Url(other)), Code::kInvalidInput, "nomend init"));
  server_.Sql(other, "CREATE SCHEMA nomen; CREATE TABLE nomen.theirs (x int)");
  EXPECT_TRUE(Fails(OpenStore(server_.Url(other), IfAbsent::kCreate), Code::kInvalidInput,
                    "not that of a Nomen authority"));
}

TEST_F(PostgresTest, ReplicasThatStartTogetherMakeTheTablesOnceAndGetANumberEach) {
  const std::string url = server_.Url(server_.NewDatabase());
  std::array<std::future<Result<std::unique_ptr<Store>>>, 4> opening;
  for (auto& future : opening) {
    future = std::async(std::launch::async, [&] { return OpenStore(url, IfAbsent::kCreate); });
  }
  std::vector<std::unique_ptr<Store>> stores;
  std::set<uint64_t> numbers;
  for (auto& future : opening) numbers.insert(stores.emplace_back(Must(future.get()))->Replica());
  EXPECT_EQ(numbers, (std::set<uint64_t>{1, 2, 3, 4}));
}

TEST_F(PostgresTest, ConnectionsThatDiedWhileIdleCostNoCall) {
  const std::unique_ptr<Store> first = std::exchange(store_, Must(database_.Open()));
  EXPECT_EQ(Count<MarkRow>(), 0U);
  EndSessions();
  EXPECT_TRUE(IsOk(Put(Mark(1))));
  EXPECT_EQ(store_->Replica(), 2U);
  EXPECT_EQ(Count<MarkRow>(), 1U);
  EndSessions();
  EXPECT_EQ(Count<MarkRow>(), 1U);
}

TEST_F(PostgresTest, AReplicaWhoseNumberWasTakenMeanwhileTakesAnother) {
  EndSessions();
  const std::unique_ptr<Store> other = Must(database_.Open());
  Must(Put(Mark(1)));
  EXPECT_EQ(other->Replica(), 1U);
  EXPECT_EQ(store_->Replica(), 2U);
}

TEST_F(PostgresTest, AWriteThatLosesItsConnectionFailsAndIsNotRunAgain) {
  Held write = HoldWrite(*store_);
  EndSessions();
  EXPECT_EQ(write.Release().code(), Code::kUnavailable);
  Must(Put(Mark(2)));
  EXPECT_EQ(List<MarkRow>(), std::vector{Mark(2)});
}

TEST_F(PostgresTest, AReplicaThatFallsSilentLosesTheLockAndItsWrite) {
  const std::unique_ptr<Store> silent = OpenWith({.silence_patience = milliseconds(1500)});
  Held write = HoldWrite(*silent);
  EXPECT_TRUE(IsOk(Put(Mark(2))));
  EXPECT_EQ(write.Release().code(), Code::kUnavailable);
  EXPECT_EQ(List<MarkRow>(), std::vector{Mark(2)});
}

TEST_F(PostgresTest, NobodyWaitsForEverForTheLockOrAConnection) {
  const std::unique_ptr<Store> hasty = OpenWith({.readers = 1, .turn_patience = milliseconds(50)});
  const auto nothing = [](Reader&) { return Status(); };
  {
    const Held write = HoldWrite(*store_);
    const Held read([&](const auto& pause) {
      return hasty->Read([&](Reader&) {
        pause();
        return Status();
      });
    });
    EXPECT_TRUE(Fails(hasty->Write(nothing), Code::kUnavailable, "lock timeout"));
    EXPECT_TRUE(Fails(hasty->Read(nothing), Code::kUnavailable, "busy"));
  }
  EXPECT_TRUE(IsOk(hasty->Write(nothing)));
  EXPECT_TRUE(IsOk(hasty->Read(nothing)));
}

TEST_F(PostgresTest, AServerThatStopsAnsweringIsGivenUp) {
  const std::unique_ptr<Store> hasty = OpenWith({.answer_patience = milliseconds(2000)});
  pid_t backend = 0;
  const Status status = hasty->Read([&](Reader& reader) -> Status {
    backend = static_cast<pid_t>(database_.Sql(std::string("SELECT pid") + kOurSessions +
                                               " AND state = 'idle in transaction'"));
    NOMEN_CHECK(backend > 0 && kill(backend, SIGSTOP) == 0);
    NOMEN_TRY(reader.FindMark(1));
    return {};
  });
  ASSERT_GT(backend, 0);
  kill(backend, SIGCONT);
  EXPECT_TRUE(Fails(status, Code::kUnavailable, "no answer in time"));
  EXPECT_FALSE(Read(*hasty, [](Reader& reader) { return reader.FindMark(1); }));
}

TEST_F(PostgresTest, ACommitThatNoStandbyConfirmedIsAFailure) {
  const auto require = [&](const std::string& standby) {
    database_.Sql("ALTER SYSTEM SET synchronous_standby_names = '" + standby + "'");
    database_.Sql("SELECT pg_reload_conf()::int");
  };
  // A role's own setting must not switch the wait off.
  database_.Sql("ALTER DATABASE " + database_.name() + " SET synchronous_commit = off");
  store_ = Must(database_.Open());
  require("absent");
  // Commits begin to wait a moment later.
  auto write = std::async(std::launch::async, [&] {
    Status status;
    for (int tries = 0; status.ok() && tries < 2000; ++tries) status = Put(Mark(1));
    return status;
  });
  Await(std::string("SELECT count(pg_cancel_backend(pid))") + kOurSessions +
        " AND wait_event = 'SyncRep'");
  require("");
  EXPECT_TRUE(Fails(write.get(), Code::kUnavailable, "synchronous replication"));
}

TEST_F(PostgresTest, ARoleThatDoesNotOwnTheTablesIsToldThatItCannotScrub) {
  database_.Sql("CREATE ROLE guest LOGIN PASSWORD '" + server_.password() +
                "'; GRANT USAGE ON SCHEMA nomen TO guest;"
                "GRANT ALL ON ALL TABLES IN SCHEMA nomen TO guest");
  store_ = Must(OpenStore(server_.Url(database_.name(), "guest")));
  EXPECT_TRUE(IsOk(Put(Mark(1))));
  EXPECT_TRUE(Fails(store_->Scrub(), Code::kUnavailable, "does not own"));
}

}  // namespace
}  // namespace nomen::store
