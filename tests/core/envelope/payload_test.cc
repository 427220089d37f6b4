#include "core/envelope/payload.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/messages.h"

namespace nomen::envelope {
namespace {

using test::Must;
using test::Pattern;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr size_t kAnySize = SIZE_MAX;

// Gives at most `step` bytes to each read.
class Trickle final : public Source {
 public:
  Trickle(std::string_view text, size_t step) : source_(AsBytes(text)), step_(step) {}

  Result<size_t> Read(MutableBytes out) override {
    EXPECT_FALSE(out.empty());
    if (before_read) before_read();
    const size_t count = Must(source_.Read(out.first(std::min(step_, out.size()))));
    delivered += count;
    return count;
  }

  std::function<void()> before_read;
  size_t delivered = 0;

 private:
  BytesSource source_;
  size_t step_;
};

struct Recorder final : Sink {
  Status Write(ByteView bytes) override {
    text += AsText(bytes);
    writes.push_back(bytes.size());
    return {};
  }

  std::string text;
  std::vector<size_t> writes;
};

std::string Sealed(std::string_view plaintext, size_t step = kAnySize) {
  Trickle source(plaintext, step);
  Recorder sink;
  Must(SealPayload(SecretKey(), source, sink));
  return sink.text;
}

struct Opened {
  Status status;
  std::string released;
};

Opened Open(std::string_view sealed, size_t step = kAnySize) {
  Trickle source(sealed, step);
  Recorder sink;
  return {OpenPayload(SecretKey(), source, sink), sink.text};
}

std::string Chunk(uint16_t number, bool last, std::string_view plaintext) {
  Aead::Nonce nonce{};
  nonce[9] = static_cast<uint8_t>(number >> 8);
  nonce[10] = static_cast<uint8_t>(number);
  nonce[11] = last ? 1 : 0;
  return std::string(AsText(Aead(SecretKey()).Seal(nonce, {}, AsBytes(plaintext))));
}

// What the format says, written plainly.
std::string Expected(std::string_view plaintext) {
  std::string sealed;
  uint16_t number = 0;
  for (; plaintext.size() > kChunkSize; plaintext.remove_prefix(kChunkSize)) {
    sealed += Chunk(number++, false, plaintext.substr(0, kChunkSize));
  }
  return sealed + Chunk(number, true, plaintext);
}

TEST(Payload, RoundTripsAroundEveryChunkEdgeHoweverTheInputArrives) {
  for (size_t chunks = 0; chunks <= 9; ++chunks) {
    for (size_t size = std::max<size_t>(chunks * kChunkSize, 1) - 1;
         size <= chunks * kChunkSize + 1; ++size) {
      const std::string plaintext = Pattern(size);
      const std::string expected = Expected(plaintext);
      for (const size_t step : {kAnySize, kChunkSize, kSealedChunkSize, size_t{100003}}) {
        SCOPED_TRACE(testing::Message() << size << " bytes, " << step << " at a time");
        EXPECT_TRUE(Sealed(plaintext, step) == expected);
        const Opened opened = Open(expected, step);
        EXPECT_TRUE(test::IsOk(opened.status));
        EXPECT_TRUE(opened.released == plaintext);
      }
    }
  }
}

TEST(Payload, TakesOneByteAtATime) {
  for (const size_t size : {size_t{0}, size_t{1}, kChunkSize - 1, kChunkSize, kChunkSize + 1}) {
    const std::string plaintext = Pattern(size);
    EXPECT_TRUE(Sealed(plaintext, 1) == Expected(plaintext)) << size;
    const Opened opened = Open(Expected(plaintext), 1);
    EXPECT_TRUE(opened.status.ok() && opened.released == plaintext) << size;
  }
}

TEST(Payload, NumbersChunksBigEndianPastOneByte) {
  const std::string plaintext(257 * kChunkSize + 5, 'x');
  EXPECT_TRUE(Sealed(plaintext) == Expected(plaintext));
}

TEST(Payload, HoldsNothingBackThatTheFormatAllowsOut) {
  const std::string plaintext = Pattern(6 * kChunkSize);
  Trickle in(plaintext, 4096);
  Recorder sealed;
  in.before_read = [&] {
    const size_t known_not_last = (std::max<size_t>(in.delivered, 1) - 1) / kChunkSize;
    EXPECT_EQ(sealed.text.size(), known_not_last * kSealedChunkSize);
  };
  Must(SealPayload(SecretKey(), in, sealed));

  Trickle back(sealed.text, kSealedChunkSize / 16);
  Recorder opened;
  back.before_read = [&] {
    EXPECT_EQ(opened.text.size(), back.delivered / kSealedChunkSize * kChunkSize);
  };
  Must(OpenPayload(SecretKey(), back, opened));
}

TEST(Payload, WritesSeveralChunksAtOnce) {
  const std::string plaintext = Pattern(8 * kChunkSize + 1);
  Trickle in(plaintext, kAnySize);
  Recorder sealed;
  Must(SealPayload(SecretKey(), in, sealed));
  EXPECT_THAT(sealed.writes, ElementsAre(4 * kSealedChunkSize, 4 * kSealedChunkSize, 17));

  Trickle back(sealed.text, kAnySize);
  Recorder opened;
  Must(OpenPayload(SecretKey(), back, opened));
  EXPECT_THAT(opened.writes, ElementsAre(4 * kChunkSize, 4 * kChunkSize, 1));
}

TEST(Payload, ReleasesExactlyTheChunksBeforeACutOrAChange) {
  const std::string plaintext = Pattern(5 * kChunkSize + 40);
  const std::string sealed = Sealed(plaintext);
  for (size_t at = 0; at < sealed.size(); ++at) {
    const size_t within = at % kSealedChunkSize;
    const bool near_an_edge = within < 60 || within >= kSealedChunkSize - 20;
    if (!near_an_edge && at % 4999 != 0) continue;
    std::string changed = sealed;
    changed[at] = static_cast<char>(changed[at] ^ 1);
    for (const Opened& opened : {Open(sealed.substr(0, at)), Open(changed)}) {
      ASSERT_EQ(opened.status.code(), Code::kDamaged) << at;
      ASSERT_TRUE(opened.released == plaintext.substr(0, at / kSealedChunkSize * kChunkSize)) << at;
    }
  }
}

TEST(Payload, RefusesChunksOutOfPlace) {
  const std::string full(kChunkSize, 'a');
  const std::string first = Chunk(0, false, full);
  const std::string second = Chunk(1, false, full);
  const std::string last = Chunk(2, true, "end");
  ASSERT_TRUE(test::IsOk(Open(first + second + last).status));
  EXPECT_EQ(Open(second + first + last).status.code(), Code::kDamaged);
  EXPECT_EQ(Open(first + first + last).status.code(), Code::kDamaged);
  EXPECT_EQ(Open(first + last).status.code(), Code::kDamaged);
  EXPECT_EQ(Open(second + last).status.code(), Code::kDamaged);
  EXPECT_THAT(Open(first + second).status.error().message,
              HasSubstr("cut short after 131072 bytes"));
}

TEST(Payload, HasOneEncodingEvenForWhoeverHoldsTheKey) {
  const std::string full(kChunkSize, 'a');
  EXPECT_EQ(Open(Chunk(0, false, full) + Chunk(1, true, "")).status.code(), Code::kDamaged);
  EXPECT_EQ(Open(Chunk(0, false, "short") + Chunk(1, true, "end")).status.code(), Code::kDamaged);
  EXPECT_EQ(Open(Chunk(0, false, "short")).status.code(), Code::kDamaged);
  EXPECT_EQ(Open(Chunk(0, true, full) + Chunk(1, true, "more")).status.code(), Code::kDamaged);
}

TEST(Payload, RefusesAddedBytes) {
  for (const size_t size : {size_t{0}, size_t{9}, kChunkSize - 1, kChunkSize, 4 * kChunkSize}) {
    const std::string sealed = Sealed(Pattern(size));
    for (const size_t step : {kAnySize, kSealedChunkSize}) {
      EXPECT_EQ(Open(sealed + '\n', step).status.code(), Code::kDamaged) << size;
      EXPECT_EQ(Open(sealed + sealed, step).status.code(), Code::kDamaged) << size;
    }
  }
}

TEST(Payload, PassesOnTheErrorsOfItsStreams) {
  struct Broken final : Source, Sink {
    Result<size_t> Read(MutableBytes) override { return Error(Code::kFailed, "cannot read"); }
    Status Write(ByteView) override { return Error(Code::kFailed, "cannot write"); }
  } broken;
  Recorder sink;
  EXPECT_EQ(SealPayload(SecretKey(), broken, sink).error().message, "cannot read");
  EXPECT_EQ(OpenPayload(SecretKey(), broken, sink).error().message, "cannot read");
  // Above all, a failed read must not pass for the end and get a last chunk.
  EXPECT_EQ(sink.text, "");

  for (const size_t size : {size_t{3}, kChunkSize, 2 * kChunkSize + 1}) {
    const std::string plaintext = Pattern(size);
    const std::string sealed = Sealed(plaintext);
    Trickle in(plaintext, kAnySize);
    Trickle back(sealed, kAnySize);
    EXPECT_EQ(SealPayload(SecretKey(), in, broken).error().message, "cannot write");
    EXPECT_EQ(OpenPayload(SecretKey(), back, broken).error().message, "cannot write");
  }
}

}  // namespace
}  // namespace nomen::envelope
