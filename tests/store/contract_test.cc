// What store.h promises of rows and transactions. query_test.cc and upkeep_test.cc have the rest.

#include <array>
#include <atomic>
#include <latch>
#include <optional>
#include <thread>

#include "tests/store/database.h"

namespace nomen::store {
namespace {

class ContractTest : public BothStores {
 protected:
  // Gives each field a value of its own, so that two columns that changed places would show.
  template <typename Row>
  static Row Filled(uint8_t first) {
    Row row{};
    ForEachField(row, [&](auto& field) {
      Digest bytes;  // Not UTF-8, and with a zero.
      bytes.fill(++first);
      bytes[1] = 0;
      bytes[2] = 0xff;
      Assign(field, Value{.integer = first, .bytes = bytes});
    });
    return row;
  }

  template <typename Row>
  void ExpectKept() {
    SCOPED_TRACE(Layout<Row>::kTable.name);
    const Row empty{};
    const Row row = Filled<Row>(10);
    Must(Put(row, empty));
    EXPECT_EQ(List<Row>(), (std::vector{empty, row}));

    Row changed = Filled<Row>(100);
    size_t column = 0;
    ForEachField(changed, [&](auto& field) {
      if (column < Layout<Row>::kTable.key_size) Assign(field, ValuesOf(row)[column++]);
    });
    Must(Put(changed));
    EXPECT_EQ(List<Row>(), (std::vector{empty, changed}));
  }

  std::vector<KeyDigest> RecordKeys(const std::vector<LedgerRow>& rows) {
    std::vector<KeyDigest> held;
    Must(store_->Write([&](Transaction& tx) -> Status {
      NOMEN_ASSIGN(held, tx.RecordKeys(rows));
      return {};
    }));
    return held;
  }

  AuditHead HeadOf(uint64_t replica) {
    return Read([&](Reader& reader) { return reader.FindAuditHead(replica); });
  }
};
NOMEN_ON_BOTH_STORES(ContractTest);

TEST_P(ContractTest, EveryFieldOfEveryRowIsKeptAndReplaced) {
  ExpectKept<GenerationRow>();
  ExpectKept<HolderRow>();
  ExpectKept<DeviceRow>();
  ExpectKept<InviteRow>();
  ExpectKept<GrantRow>();
  ExpectKept<TokenRow>();
  ExpectKept<MarkRow>();
  ExpectKept<CheckpointRow>();
}

TEST_P(ContractTest, EachRowIsFoundByItsKeyAfterReopening) {
  const AuthorityRow authority{2, {1}, {2}, {3}};
  const auto generation = Filled<GenerationRow>(1);
  const auto device = Filled<DeviceRow>(1);
  const auto grant = Filled<GrantRow>(1);
  const auto token = Filled<TokenRow>(1);
  const auto checkpoint = Filled<CheckpointRow>(1);
  auto invite = Filled<InviteRow>(1);
  invite.number = UINT64_MAX;
  const HolderRow latest{"bob", 10};
  EXPECT_FALSE(Read([](Reader& reader) { return reader.FindAuthority(); }));
  Must(Put(AuthorityRow{1, {9}, {9}, {9}}, authority, generation, device, grant, token, checkpoint,
           invite, Mark(1), latest, HolderRow{"bob", 9}, HolderRow{"bobby", 11}));

  store_.reset();
  store_ = Must(database_.Open());
  Must(store_->Read([&](Reader& reader) {
    EXPECT_EQ(Must(reader.FindAuthority()), authority);
    EXPECT_EQ(Must(reader.FindGeneration(generation.number)), generation);
    EXPECT_EQ(Must(reader.FindHolder("bob")), latest);
    EXPECT_EQ(Must(reader.FindDevice(device.id)), device);
    EXPECT_EQ(Must(reader.FindInvite(UINT64_MAX)), invite);
    EXPECT_EQ(Must(reader.FindGrant(grant.name, grant.grantee)), grant);
    EXPECT_EQ(Must(reader.FindToken(token.hash)), token);
    EXPECT_EQ(Must(reader.FindMark(1)), Mark(1));
    EXPECT_EQ(Must(reader.FindCheckpoint(checkpoint.replica)), checkpoint);
    EXPECT_EQ(Must(reader.Count()), (Counts{.identities = 2, .devices = 1, .keys = 0}));

    EXPECT_FALSE(Must(reader.FindGeneration(99)));
    EXPECT_FALSE(Must(reader.FindHolder("Bob")));
    EXPECT_FALSE(Must(reader.FindHolder("' OR 1 = 1 --")));
    EXPECT_FALSE(Must(reader.FindDevice({})));
    EXPECT_FALSE(Must(reader.FindInvite(INT64_MAX)));
    EXPECT_FALSE(Must(reader.FindGrant(grant.grantee, grant.name)));
    return Status();
  }));
}

TEST_P(ContractTest, ADocumentIsGivenOnlyIfItIsNewer) {
  const DocumentRow large{7, Bytes(size_t{5} << 20, 0xab)};
  Must(store_->Write([&](Transaction& tx) {
    Must(tx.Put(Document::kBundle, {9, {1}}));
    Must(tx.Put(Document::kRevocations, {6, {2}}));
    EXPECT_EQ(tx.Put(Document::kBundle, {10, Bytes(kMaxDocumentSize + 1)}).code(),
              Code::kInvalidInput);
    return tx.Put(Document::kRevocations, large);
  }));
  Must(store_->Read([&](Reader& reader) {
    EXPECT_TRUE(Must(reader.FindDocument(Document::kRevocations, 6)) == large);
    EXPECT_FALSE(Must(reader.FindDocument(Document::kRevocations, 7)));
    EXPECT_EQ(Must(reader.FindDocument(Document::kBundle, 0)), (DocumentRow{9, {1}}));
    return Status();
  }));
}

TEST_P(ContractTest, TheLedgerKeepsTheFirstDigestOfEachKey) {
  using Digests = std::vector<KeyDigest>;
  EXPECT_EQ(RecordKeys({{"bob", 1, At(70), {1}}, {"bob", 1, At(70), {2}}}), (Digests{{1}, {1}}));
  EXPECT_EQ(RecordKeys({{"bob", 2, At(70), {3}},
                        {"bob", 1, At(70), {4}},
                        {"bob", 1, At(90), {5}},
                        {"eve", 1, At(99), {6}}}),
            (Digests{{3}, {1}, {5}, {6}}));
  EXPECT_EQ(Count<LedgerRow>(), 4U);
  EXPECT_EQ(Read([](Reader& reader) { return reader.FindLastPeriod("bob"); }), At(90));
  EXPECT_FALSE(Read([](Reader& reader) { return reader.FindLastPeriod("al"); }));
}

TEST_P(ContractTest, TheLedgerTakesMoreKeysAtOnceThanOneRoundTrip) {
  std::vector<LedgerRow> rows;
  std::vector<KeyDigest> digests;
  for (int i = 0; i < 2500; ++i) {
    digests.push_back({static_cast<uint8_t>(i), static_cast<uint8_t>(i >> 8)});
    rows.push_back({"bob", 1, At(i), digests.back()});
  }
  EXPECT_EQ(RecordKeys(rows), digests);
  for (LedgerRow& row : rows) row.digest = {};
  EXPECT_EQ(RecordKeys(rows), digests);
}

TEST_P(ContractTest, AChainHasOneRecordForEachNumberAndOutlivesItsRecords) {
  EXPECT_EQ(HeadOf(1), AuditHead());
  Must(store_->Write([](Transaction& tx) {
    for (uint64_t sequence = 1; sequence <= 3; ++sequence) {
      EXPECT_EQ(Must(tx.FindAuditHead(1)).sequence, sequence - 1);
      Must(tx.Append(Record(1, sequence)));
    }
    return tx.Append(Record(5, 1));
  }));
  EXPECT_FALSE(store_->Write([](Transaction& tx) { return tx.Append(Record(1, 3)); }).ok());
  EXPECT_EQ(HeadOf(1), (AuditHead{3, DigestOf(3)}));

  Must(store_->Write([](Transaction& tx) {
    Must(tx.Delete(Query<AuditRow>().Is(&AuditRow::replica, 1U)));
    return tx.Put(CheckpointRow{1, 3, DigestOf(3)});
  }));
  EXPECT_EQ(HeadOf(1), (AuditHead{3, DigestOf(3)}));
  EXPECT_EQ(Read([](Reader& reader) { return reader.ListChains(); }),
            (std::vector<uint64_t>{1, 5}));
}

TEST_P(ContractTest, AWriteSeesItsOwnChangesAndAFailedOneLeavesNone) {
  const Status status = store_->Write([](Transaction& tx) -> Status {
    Must(tx.Put(Mark(1)));
    EXPECT_EQ(Must(tx.FindMark(1)), Mark(1));
    Must(tx.Put(Mark(2)));
    return Error(Code::kRefused, "no");
  });
  EXPECT_EQ(status.code(), Code::kRefused);
  EXPECT_EQ(Count<MarkRow>(), 0U);
}

TEST_P(ContractTest, AReadWaitsForNoWriteAndSeesOneCommittedState) {
  Must(Put(Mark(1, 1)));
  Held write([&](const auto& pause) {
    return store_->Write([&](Transaction& tx) {
      Must(tx.Put(Mark(1, 2)));
      Must(tx.FindMark(1));
      pause();
      return Status();
    });
  });
  Must(store_->Read([&](Reader& reader) {
    EXPECT_EQ(Must(reader.FindMark(1)), Mark(1, 1));
    EXPECT_TRUE(IsOk(write.Release()));
    EXPECT_EQ(Must(reader.FindMark(1)), Mark(1, 1));
    return Status();
  }));
  EXPECT_EQ(List<MarkRow>(), std::vector{Mark(1, 2)});
}

// Each adds one to a counter, and every third is then refused, so that refusals share commits.
TEST_P(ContractTest, WritesFromManyThreadsAndStoresRunOneAfterAnother) {
  constexpr int kThreads = 8;
  constexpr int kWrites = 15;
  Must(Put(Mark(1, 0)));
  const std::unique_ptr<Store> other = Must(database_.Open());
  std::atomic<int> runs = 0;
  std::latch start(kThreads);
  const auto add = [&](Store& store, bool refuse) {
    const Status status = store.Write([&](Transaction& tx) -> Status {
      ++runs;
      NOMEN_ASSIGN(std::optional<MarkRow> mark, tx.FindMark(1));
      mark->time += std::chrono::seconds(1);
      NOMEN_TRY(tx.Put(*mark));
      NOMEN_ASSIGN(const AuditHead head, tx.FindAuditHead(1));
      NOMEN_TRY(tx.Append(Record(1, head.sequence + 1)));
      return refuse ? Status(Error(Code::kRefused, "no")) : Status();
    });
    EXPECT_EQ(status.code(), refuse ? Code::kRefused : Code::kOk) << IsOk(status).message();
  };
  {
    std::array<std::jthread, kThreads> threads;
    bool second = false;
    for (std::jthread& thread : threads) {
      second = !second;
      thread = std::jthread([&, store = second ? other.get() : store_.get()] {
        start.arrive_and_wait();
        for (int i = 0; i < kWrites; ++i) add(*store, i % 3 == 0);
      });
    }
  }
  constexpr int kKept = kThreads * kWrites * 2 / 3;
  EXPECT_EQ(runs, kThreads * kWrites);
  EXPECT_EQ(List<MarkRow>(), std::vector{Mark(1, kKept)});
  EXPECT_EQ(HeadOf(1).sequence, uint64_t{kKept});
}

TEST_P(ContractTest, AWriteThatHasReturnedShowsInEveryStore) {
  const std::unique_ptr<Store> other = Must(database_.Open());
  for (int time = 1; time <= 20; ++time) {
    Must(Put(Mark(1, time)));
    EXPECT_EQ(Read(*other, [](Reader& reader) { return reader.FindMark(1); }), Mark(1, time));
  }
}

TEST_P(ContractTest, AFailedStatementUndoesItsWriteAndHarmsNoLaterOne) {
  Must(store_->Write([](Transaction& tx) { return tx.Append(Record(1, 1)); }));
  const Status status = store_->Write([](Transaction& tx) -> Status {
    NOMEN_TRY(tx.Put(Mark(1)));
    NOMEN_TRY(tx.Append(Record(1, 1)));
    return tx.Put(Mark(2));
  });
  EXPECT_EQ(status.code(), Code::kUnavailable);
  Must(Put(Mark(3)));
  EXPECT_EQ(List<MarkRow>(), std::vector{Mark(3)});
}

}  // namespace
}  // namespace nomen::store
