#include <gmock/gmock.h>

#include <filesystem>

#include "core/symmetric/aead.h"
#include "seal/box.h"
#include "seal/key_file.h"
#include "tests/support/fakes.h"
#include "tests/support/files.h"
#include "tests/support/results.h"

namespace nomen::seal {
namespace {

using test::Must;
using testing::ElementsAreArray;
using testing::HasSubstr;

class SealTest : public testing::Test {
 protected:
  test::SeededRandom random_{"seal"};
  test::ScratchDirectory directory_;
  const SecretKey key_ = Must(random_.NewKey());
};

TEST_F(SealTest, ABoxFollowsItsDocumentedFormat) {
  const Bytes salt = random_.Take(32);
  test::FixedRandom fixed(salt);
  Bytes expected = salt;
  const Bytes sealed = Aead(DeriveKey(key_, "nomen/v1/seal", {salt, AsBytes("root key")}))
                           .Seal({}, {}, AsBytes("secret"));
  expected.insert(expected.end(), sealed.begin(), sealed.end());
  EXPECT_EQ(Must(CloseBox(key_, "root key", AsBytes("secret"), fixed)), expected);
  EXPECT_EQ(CloseBox(key_, "root key", AsBytes("secret"), fixed).code(), Code::kFailed);
}

TEST_F(SealTest, ABoxOpensOnlyWholeAndUnderItsKeyAndName) {
  const Bytes box = Must(CloseBox(key_, "one", AsBytes("secret"), random_));
  EXPECT_EQ(AsText(OpenBox(key_, "one", box).value().Expose()), "secret");
  EXPECT_NE(Must(CloseBox(key_, "one", AsBytes("secret"), random_)), box);
  EXPECT_FALSE(OpenBox(key_, "two", box));
  EXPECT_FALSE(OpenBox(Must(random_.NewKey()), "one", box));
  for (size_t i = 0; i < box.size(); ++i) {
    Bytes changed = box;
    changed[i] ^= 1;
    EXPECT_FALSE(OpenBox(key_, "one", changed)) << i;
    EXPECT_FALSE(OpenBox(key_, "one", ByteView(box).first(i))) << i;
  }
}

TEST_F(SealTest, AKeyFileUnwrapsWhatItWrapped) {
  const Bytes wrapped = Must(Must(KeyFile::Create(directory_ / "a", random_)).Wrap(key_, random_));
  const SecretKey unwrapped = Must(KeyFile(directory_ / "a").Unwrap(wrapped));
  EXPECT_THAT(key_.Expose(), ElementsAreArray(unwrapped.Expose().data(), SecretKey::kSize));
  EXPECT_EQ(std::filesystem::status(directory_ / "a").permissions(), std::filesystem::perms{0600});

  const Result<SecretKey> other = Must(KeyFile::Create(directory_ / "b", random_)).Unwrap(wrapped);
  ASSERT_EQ(other.code(), Code::kInvalidInput);
  EXPECT_THAT(other.error().message, HasSubstr("does not open the seal"));
}

TEST_F(SealTest, AKeyFileIsNeverOverwritten) {
  test::Save(directory_ / "a", "precious");
  EXPECT_EQ(KeyFile::Create(directory_ / "a", random_).code(), Code::kFailed);
  EXPECT_EQ(test::Contents(directory_ / "a"), "precious");
}

TEST_F(SealTest, AMissingOrMisshapenKeyFileIsNamed) {
  const KeyFile file(directory_ / "a");
  EXPECT_THAT(file.Wrap(key_, random_).error().message, HasSubstr("No such file"));
  for (const size_t size : {0U, 31U, 33U}) {
    test::Save(directory_ / "a", std::string(size, 'k'));
    EXPECT_THAT(file.Wrap(key_, random_).error().message, HasSubstr("exactly 32 bytes"));
  }
}

TEST_F(SealTest, KindsHaveNames) {
  EXPECT_EQ(Must(ParseKind("key-file")), Kind::kKeyFile);
  EXPECT_EQ(ParseKind("keyfile").code(), Code::kInvalidInput);
}

}  // namespace
}  // namespace nomen::seal
