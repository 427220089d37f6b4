#include "seal/passphrase.h"

#include <openssl/evp.h>
#include <uninorm.h>
#include <unistr.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/base/purpose.h"
#include "seal/box.h"

namespace nomen::seal {
namespace {

constexpr size_t kSaltSize = 32;
constexpr size_t kHeaderSize = 1 + kSaltSize;
constexpr size_t kLongest = 1024;
constexpr uint64_t kBlockFactor = 8;  // scrypt's r: a block is 1 KiB.
constexpr const char* kUseAFile = "pass it with --passphrase-file or --passphrase-fd";

bool IsAllowed(uint8_t work) {
  return work >= Passphrase::kMinWork && work <= Passphrase::kMaxWork;
}

// ASCII is its own normal form, and so stays out of libunistring's tables.
Result<SecretBytes> Normalised(SecretBytes line) {
  const ByteView text = line.Expose();
  if (std::ranges::all_of(text, [](uint8_t byte) { return byte < 0x80; })) return line;
  if (u8_check(text.data(), text.size()) != nullptr) {
    return Error(Code::kInvalidInput, "the passphrase is not UTF-8",
                 "set the terminal, or save the file, to UTF-8");
  }
  // NFKC makes UTF-8 at most 11 times longer (UAX #15), so the library never outgrows this.
  WipedVector<uint8_t> normal(12 * text.size());
  size_t size = normal.size();
  NOMEN_CHECK(u8_normalize(UNINORM_NFKC, text.data(), text.size(), normal.data(), &size) ==
              normal.data());
  // A wide space at the end has just become a plain one.
  return OnlyLineOf(ByteView(normal).first(size), "passphrase");
}

}  // namespace

Result<Passphrase> Passphrase::FromText(ByteView saved, uint8_t work) {
  NOMEN_CHECK(IsAllowed(work));
  NOMEN_ASSIGN(SecretBytes line, OnlyLineOf(saved, "passphrase"));
  NOMEN_ASSIGN(SecretBytes text, Normalised(std::move(line)));
  if (text.size() > kLongest) {
    return Error(Code::kInvalidInput,
                 "the passphrase is over the limit of " + std::to_string(kLongest) + " bytes");
  }
  return Passphrase(std::move(text), work);
}

Result<Passphrase> Passphrase::Read(const SecretSource& source, std::string_view of) {
  NOMEN_ASSIGN(const SecretBytes saved,
               ReadSecret(source, "Passphrase of " + std::string(of), kUseAFile));
  return FromText(saved.Expose());
}

Result<Passphrase> Passphrase::ReadNew(const SecretSource& source, std::string_view of) {
  NOMEN_ASSIGN(const SecretBytes saved,
               ReadSecret(source, "New passphrase of " + std::string(of), kUseAFile));
  NOMEN_ASSIGN(Passphrase passphrase, FromText(saved.Expose()));
  if (u8_mbsnlen(passphrase.Expose().data(), passphrase.Expose().size()) < kShortest) {
    return Error(Code::kInvalidInput,
                 "the passphrase has fewer than " + std::to_string(kShortest) + " characters",
                 "it can be guessed at offline, so choose six or more random words");
  }
  if (source.is_terminal()) {
    NOMEN_ASSIGN(const SecretBytes again, ReadSecret(source, "The same again", kUseAFile));
    if (!ct::Equal(saved.Expose(), again.Expose())) {
      return Error(Code::kInvalidInput, "the two passphrases differ", "try again");
    }
  }
  return passphrase;
}

Result<Bytes> Passphrase::Wrap(const SecretKey& key, Random& random) const {
  std::array<uint8_t, kSaltSize> salt{};
  NOMEN_TRY(random.Fill(salt));
  NOMEN_ASSIGN(const SecretKey stretched, Stretch(work_, salt));
  return WrapKey(stretched, Encoder().U8(work_).Fixed(salt).view(), key, random);
}

Result<SecretKey> Passphrase::Unwrap(ByteView wrapped) const {
  if (wrapped.size() != kHeaderSize + kKeyBoxSize || !IsAllowed(wrapped[0])) {
    return Error(Code::kInvalidInput, "the stored passphrase seal is malformed");
  }
  NOMEN_ASSIGN(const SecretKey stretched, Stretch(wrapped[0], wrapped.subspan(1, kSaltSize)));
  const std::optional<SecretKey> key = UnwrapKey(stretched, kHeaderSize, wrapped);
  if (!key) {
    return Error(Code::kInvalidInput, "the passphrase does not open the seal",
                 "check its spelling, its capitals and the keyboard's layout");
  }
  return *key;
}

Result<SecretKey> Passphrase::Stretch(uint8_t work, ByteView salt) const {
  const Bytes full_salt =
      Encoder().Fixed(Purpose("nomen/v1/passphrase").bytes()).Fixed(salt).ToBytes();
  const uint64_t blocks = uint64_t{1} << work;
  const uint64_t allowed_memory = 2 * blocks * 128 * kBlockFactor;
  SecretKey key;
  if (EVP_PBE_scrypt(AsText(Expose()).data(), text_.size(), full_salt.data(), full_salt.size(),
                     blocks, kBlockFactor, 1, allowed_memory, key.ExposeForWriting().data(),
                     SecretKey::kSize) != 1) {
    return Error(Code::kFailed, "cannot run scrypt on the passphrase",
                 "it needs " + std::to_string(blocks / 1024) + " MiB of memory");
  }
  return key;
}

}  // namespace nomen::seal
