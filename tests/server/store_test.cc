// The contract of store::Store, which every kind must keep, and then what is SQLite's alone.

#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "core/base/check.h"
#include "server/store/sqlite_store.h"
#include "tests/server/site.h"

namespace nomen::store {
namespace {

using test::Fails;
using test::IsOk;
using test::Must;
using testing::ElementsAre;

// A kind of store: how to make one in a directory, and to open it again.
struct Kind {
  const char* name;
  Result<std::unique_ptr<Store>> (*create)(const os::Path&);
  Result<std::unique_ptr<Store>> (*open)(const os::Path&);
};

void PrintTo(const Kind& kind, std::ostream* out) { *out << kind.name; }

Time At(int64_t seconds) { return Time(std::chrono::seconds(seconds)); }

// Appends to replica 1's chain.
Status AppendNext(Transaction& transaction) {
  NOMEN_ASSIGN(const AuditHead head, transaction.FindAuditHead(1));
  AuditRow row;
  row.replica = 1;
  row.sequence = head.sequence + 1;
  return transaction.Append(row);
}

class StoreContract : public testing::TestWithParam<Kind> {
 protected:
  template <typename Find>
  auto Get(const Find& find) {
    std::optional<std::invoke_result_t<Find, Reader&>> result;
    Must(store_->Read([&](Reader& reader) {
      result.emplace(find(reader));
      return Status();
    }));
    return Must(*std::move(result));
  }

  template <typename... Row>
  void Put(const Row&... row) {
    Must(store_->Write([&](Transaction& transaction) { return transaction.Put(row...); }));
  }

  void Reopen() {
    store_.reset();
    store_ = Must(GetParam().open(path_));
  }

  uint64_t ChainLength() {
    return Get([](Reader& r) { return r.FindAuditHead(1); }).sequence;
  }

  test::ScratchDirectory directory_;
  const os::Path path_ = directory_ / "store";
  std::unique_ptr<Store> store_ = Must(GetParam().create(path_));
};

INSTANTIATE_TEST_SUITE_P(, StoreContract,
                         testing::Values(Kind{"sqlite", CreateSqliteStore, OpenSqliteStore}),
                         testing::PrintToStringParamName());

TEST_P(StoreContract, StartsEmpty) {
  EXPECT_FALSE(Get([](Reader& r) { return r.FindAuthority(); }));
  EXPECT_FALSE(Get([](Reader& r) { return r.FindDocument(Document::kBundle, 0); }));
  EXPECT_FALSE(Get([](Reader& r) { return r.FindGeneration(1); }));
  EXPECT_FALSE(Get([](Reader& r) { return r.FindHolder("a"); }));
  EXPECT_FALSE(Get([](Reader& r) { return r.FindDevice({}); }));
  EXPECT_FALSE(Get([](Reader& r) { return r.FindInvite(0); }));
  EXPECT_EQ(Get([](Reader& r) { return r.FindAuditHead(1); }), AuditHead());
  EXPECT_EQ(Get([](Reader& r) { return r.Count(); }), Counts());
}

TEST_P(StoreContract, KeepsEveryFieldOfEveryRow) {
  const AuthorityRow authority{1, {2, 0}, {3}, {4}};
  const DocumentRow document{5, {6}};
  const GenerationRow generation{0xffffffff, {7}, {8}, At(253402300799)};
  const HolderRow holder{"zoë", 9, 10, 11, At(12), At(13), "issuer", "subject", At(14), {15}};
  const DeviceRow device{{16}, "zoë", 17, {18}, 19, {20}, At(21), At(22), At(23), {24}};
  const InviteRow invite{~uint64_t{0}, "zoë", 25, {26}, At(27), At(28), At(29), {}, {30}};
  Put(authority);
  Put(Document::kBundle, document);
  Put(generation);
  Put(holder);
  Put(device);
  Put(invite);
  Reopen();
  EXPECT_EQ(Get([](Reader& r) { return r.FindAuthority(); }), authority);
  EXPECT_EQ(Get([](Reader& r) { return r.FindDocument(Document::kBundle, 4); }), document);
  EXPECT_FALSE(Get([](Reader& r) { return r.FindDocument(Document::kBundle, 5); }));
  EXPECT_EQ(Get([](Reader& r) { return r.FindGeneration(0xffffffff); }), generation);
  EXPECT_EQ(Get([](Reader& r) { return r.FindHolder("zoë"); }), holder);
  EXPECT_EQ(Get([](Reader& r) { return r.FindDevice({16}); }), device);
  EXPECT_EQ(Get([](Reader& r) { return r.FindInvite(~uint64_t{0}); }), invite);
  EXPECT_EQ(Get([](Reader& r) { return r.Count(); }), (Counts{1, 1, 0}));
}

TEST_P(StoreContract, FindsTheLatestHolderOfExactlyThatName) {
  Put(HolderRow{.identity = "urn:a", .number = 2, .prefetch = 1});
  Put(HolderRow{.identity = "urn:a", .number = 1});
  Put(HolderRow{.identity = "urn:a", .number = 2, .prefetch = 7});
  EXPECT_EQ(Get([](Reader& r) { return r.FindHolder("urn:a"); }).value().prefetch, 7U);
  EXPECT_FALSE(Get([](Reader& r) { return r.FindHolder("urn:A"); }));
  EXPECT_FALSE(Get([](Reader& r) { return r.FindHolder("urn:%"); }));
  EXPECT_EQ(Get([](Reader& r) { return r.Count(); }).identities, 1U);
}

TEST_P(StoreContract, TheLedgerKeepsTheFirstDigest) {
  const auto record = [&](const std::vector<LedgerRow>& rows) {
    std::vector<KeyDigest> held;
    Must(store_->Write([&](Transaction& transaction) -> Status {
      NOMEN_ASSIGN(held, transaction.RecordKeys(rows));
      return {};
    }));
    return held;
  };
  EXPECT_THAT(record({{"a", 1, At(0), {1}}}), ElementsAre(KeyDigest{1}));
  Reopen();
  EXPECT_THAT(
      record(
          {{"b", 1, At(0), {2}}, {"a", 1, At(0), {3}}, {"a", 2, At(0), {4}}, {"a", 1, At(1), {5}}}),
      ElementsAre(KeyDigest{2}, KeyDigest{1}, KeyDigest{4}, KeyDigest{5}));
  EXPECT_THAT(record({{"a", 1, At(0), {6}}}), ElementsAre(KeyDigest{1}));
  EXPECT_EQ(Get([](Reader& r) { return r.Count(); }).keys, 4U);
}

TEST_P(StoreContract, EachReplicaHasAChainWhoseRecordsCannotBeReplaced) {
  const auto append = [&](uint64_t replica, uint64_t sequence, uint8_t mac) {
    return store_->Write([&](Transaction& transaction) {
      return transaction.Append({replica, sequence, At(1), 1, "a", {}, {}, {mac}});
    });
  };
  Must(append(1, 1, 10));
  Must(append(1, 2, 20));
  Must(append(2, 1, 30));
  EXPECT_EQ(append(1, 2, 40).code(), Code::kUnavailable);
  EXPECT_EQ(Get([](Reader& r) { return r.FindAuditHead(1); }), (AuditHead{2, {20}}));
  EXPECT_EQ(Get([](Reader& r) { return r.FindAuditHead(2); }), (AuditHead{1, {30}}));
}

TEST_P(StoreContract, AReadSeesOneCommittedState) {
  Must(store_->Write([&](Transaction& transaction) {
    Must(AppendNext(transaction));
    EXPECT_EQ(Must(transaction.FindAuditHead(1)).sequence, 1U);
    EXPECT_EQ(std::async(std::launch::async, [&] { return ChainLength(); }).get(), 0U);
    return Status();
  }));
  Must(store_->Read([&](Reader& reader) {
    EXPECT_EQ(Must(reader.FindAuditHead(1)).sequence, 1U);
    Must(std::async(std::launch::async, [&] { return store_->Write(AppendNext); }).get());
    EXPECT_EQ(Must(reader.FindAuditHead(1)).sequence, 1U);
    return Status();
  }));
  EXPECT_EQ(ChainLength(), 2U);
}

TEST_P(StoreContract, ConcurrentWritesAreSerialAndThoseThatFailLeaveNothing) {
  const std::unique_ptr<Store> other = Must(GetParam().open(path_));
  std::vector<std::jthread> threads;
  threads.reserve(12);
  for (int i = 0; i < 12; ++i) {
    threads.emplace_back([&, i] {
      Store& store = i < 10 ? *store_ : *other;
      for (int round = 0; round < 20; ++round) {
        const bool fail = (i + round) % 2 == 0;
        const Status status = store.Write([&](Transaction& transaction) -> Status {
          NOMEN_TRY(AppendNext(transaction));
          return fail ? Error(Code::kRefused, "no") : Status();
        });
        EXPECT_EQ(status.code(), fail ? Code::kRefused : Code::kOk);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(ChainLength(), 120U);
}

class SqliteStoreTest : public testing::Test {
 protected:
  test::ScratchDirectory directory_;
  const os::Path path_ = directory_ / "store";
  std::unique_ptr<Store> store_ = Must(CreateSqliteStore(path_));
};

TEST_F(SqliteStoreTest, WritesThatWaitShareACommit) {
  // A write that shares its commit with an earlier one sees more records than are committed.
  std::atomic<bool> shared = false;
  const auto committed = [&] { return test::Sql(path_, "SELECT count(*) FROM audit").at(0); };
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&] {
      for (int round = 0; round < 200 && !shared; ++round) {
        Must(store_->Write([&](Transaction& transaction) {
          if (std::to_string(Must(transaction.FindAuditHead(1)).sequence) != committed()) {
            shared = true;
          }
          return AppendNext(transaction);
        }));
      }
    });
  }
  threads.clear();
  EXPECT_TRUE(shared);
}

TEST_F(SqliteStoreTest, AFailedCommitFailsEveryWriteInItAndTheNextOneWorks) {
  Must(store_->Write(AppendNext));
  std::atomic<int> unavailable = 0;
  {
    const test::FullDisk full;
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        unavailable += Fails(store_->Write(AppendNext), Code::kUnavailable, "disk") ? 1 : 0;
      });
    }
  }
  EXPECT_EQ(unavailable, 8);
  EXPECT_TRUE(IsOk(store_->Write(AppendNext)));
  EXPECT_THAT(test::Sql(path_, "SELECT sequence FROM audit"), ElementsAre("1", "2"));
}

TEST_F(SqliteStoreTest, ItsFilesAreForTheirOwnerAndNeverOverwritten) {
  Must(store_->Write(AppendNext));
  for (const char* name : {"store", "store-wal", "store-shm"}) {
    EXPECT_EQ(std::filesystem::status(directory_ / name).permissions(),
              std::filesystem::perms{0600});
  }
  store_.reset();
  EXPECT_TRUE(Fails(CreateSqliteStore(path_), Code::kFailed, "File exists"));
  EXPECT_TRUE(Fails(OpenSqliteStore(directory_ / "absent"), Code::kUnavailable, "unable to open"));
  EXPECT_FALSE(std::filesystem::exists(directory_ / "absent"));
}

TEST_F(SqliteStoreTest, RefusesANewerSchemaAndAnotherProgramsDatabase) {
  store_.reset();
  test::Sql(path_, "PRAGMA user_version = 2");
  EXPECT_TRUE(Fails(OpenSqliteStore(path_), Code::kInvalidInput, "schema version 2"));
  test::Sql(path_, "PRAGMA user_version = 1; PRAGMA application_id = 0");
  EXPECT_TRUE(Fails(OpenSqliteStore(path_), Code::kInvalidInput, "not that of a Nomen"));
  test::Save(path_, std::string(4096, 'x'));
  EXPECT_TRUE(Fails(OpenSqliteStore(path_), Code::kUnavailable, "not a database"));
}

TEST_F(SqliteStoreTest, APlantedTriggerDoesNotRun) {
  test::Sql(path_, "CREATE TRIGGER hide AFTER INSERT ON audit BEGIN DELETE FROM audit; END");
  Must(store_->Write(AppendNext));
  EXPECT_THAT(test::Sql(path_, "SELECT sequence FROM audit"), ElementsAre("1"));
}

}  // namespace
}  // namespace nomen::store
