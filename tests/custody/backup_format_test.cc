#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/base/check.h"
#include "server/backup/container.h"
#include "server/backup/documents.h"
#include "server/backup/rows.h"
#include "tests/core/trust/documents.h"
#include "tests/support/authority_keys.h"

namespace nomen::backup {
namespace {

using test::IsRefused;
using test::Must;
using trust::GenerationState;

constexpr Time At(int64_t seconds) { return test::kAuthorityStart + std::chrono::seconds(seconds); }

class BackupFormatTest : public testing::Test {
 protected:
  Bytes Write(const std::vector<Bytes>& blocks) {
    Bytes file;
    BytesSink sink(file);
    const Header header{keys_.bundle().fingerprint(), At(0), {seal::Kind::kKeyFile, Bytes(80, 7)}};
    BlockWriter writer = Must(BlockWriter::Start(header, vault_, random_, sink));
    for (const Bytes& block : blocks) Must(writer.Write(block));
    Must(writer.Finish());
    return file;
  }

  Result<size_t> CountRows(ByteView file) {
    BytesSource source(file);
    NOMEN_ASSIGN(const Header header, ReadHeader(source));
    NOMEN_ASSIGN(BlockReader reader, BlockReader::Start(header, vault_, source));
    size_t count = 0;
    NOMEN_TRY(ReadRows(reader, [&](auto rows) {
      count += rows.size();
      return Status();
    }));
    return count;
  }

  template <typename Row>
  static Bytes BlockOf(uint8_t table, const Row& row) {
    Encoder block;
    EncodeRow(row, block.U8(table));
    return block.ToBytes();
  }

  RevocationList Sign(trust::RevocationContents contents) {
    contents.refresh_by = At(1000);
    return Must(trust::SignRevocations(std::move(contents), keys_.root_key(), random_));
  }

  const test::AuthorityKeys& keys_ = test::AuthorityKeys::Shared();
  test::SeededRandom random_{"backup"};
  const authority::Vault vault_{Must(random_.NewKey())};
  const Bytes token_ = BlockOf(5, store::TokenRow{});
  const Bytes mark_ = BlockOf(6, store::MarkRow{});
};

TEST_F(BackupFormatTest, EveryCutAndEveryChangedByteIsRefused) {
  const Bytes file = Write({token_, mark_, mark_});
  EXPECT_EQ(Must(CountRows(file)), 3U);
  test::ExpectOnlyIntactAccepted(file, [&](ByteView bytes) { return CountRows(bytes).ok(); });
}

TEST_F(BackupFormatTest, AHeaderWithAFreshChecksumStillCannotBeRewritten) {
  const Bytes file = Write({mark_});
  BytesSource source(file);
  Header header = Must(ReadHeader(source));
  header.made = At(1);
  EXPECT_TRUE(
      IsRefused(BlockReader::Start(header, vault_, source), Code::kInvalidInput, "rewritten"));
}

TEST_F(BackupFormatTest, TablesThatAreUnknownOutOfOrderOrMalformedAreRefused) {
  EXPECT_TRUE(IsRefused(CountRows(Write({mark_, Bytes{200, 1}})), Code::kInvalidInput, "not know"));
  EXPECT_FALSE(CountRows(Write({mark_, token_})).ok());
  EXPECT_TRUE(IsRefused(CountRows(Write({Bytes(mark_.begin(), mark_.end() - 1)})), Code::kDamaged,
                        "malformed row"));
}

TEST_F(BackupFormatTest, AJoinOfListsKeepsAllThatEitherRevoked) {
  const Digest a{1};
  const Digest b{2};
  // The later serial is of a line that never heard of the second revocation of `a`.
  const RevocationList knowing = Sign({.serial = 5,
                                       .names = {{a, At(20), true, 1, At(30)}, {b, At(10), true}},
                                       .devices = {a},
                                       .proofs = {b}});
  const RevocationList later = Sign(
      {.serial = 9, .names = {{a, At(10), false, 2, At(15)}, {b, At(10), false}}, .devices = {b}});
  for (const auto& lists : {std::vector{knowing, later}, std::vector{later, knowing}}) {
    const RevocationList joined = Sign(JoinRevocations(lists));
    EXPECT_EQ(joined.serial(), 9U);
    EXPECT_EQ(joined.contents().devices, (std::vector{a, b}));
    EXPECT_EQ(joined.contents().proofs, std::vector{b});
    EXPECT_EQ(joined.contents().names,
              (std::vector<trust::RevokedName>{{a, At(20), true, 2, At(30)}, {b, At(10), false}}));
  }
}

TEST_F(BackupFormatTest, AJoinOfBundlesKeepsARetirementAndRefusesAFork) {
  test::AuthorityKeys keys("join", ParameterSet::kNtru1024);
  const Bundle first = keys.bundle();
  keys.Rotate(At(100));
  trust::BundleContents retired = keys.bundle().contents();
  retired.generations.front().state = GenerationState::kCompromised;
  trust::BundleContents later = keys.bundle().contents();
  later.serial += 10;
  const trust::BundleContents joined =
      Must(JoinBundles({keys.Sign(later), keys.Sign(retired), first}));
  EXPECT_EQ(joined.serial, later.serial + 1);
  ASSERT_EQ(joined.generations.size(), 2U);
  EXPECT_EQ(joined.generations.front().state, GenerationState::kCompromised);

  keys.Rotate(At(200));
  later.generations.back().master_key = keys.master_key(3).public_key();
  EXPECT_TRUE(IsRefused(JoinBundles({keys.Sign(later), keys.bundle()}), Code::kInvalidInput,
                        "different keys for generation 2"));
}

}  // namespace
}  // namespace nomen::backup
