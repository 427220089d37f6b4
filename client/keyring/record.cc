#include "client/keyring/record.h"

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/symmetric/hash.h"

namespace nomen::keyring {
namespace {

constexpr Purpose kMagic = "nomen/v1/keyring";
constexpr uint8_t kNoSeal = 0;

Digest Checksum(const std::string& name, uint8_t seal, ByteView body) {
  return Hash(kMagic, {Encoder().Text8(name).U8(seal).view(), body});
}

bool IsLaterVersion(std::string_view start) {
  return start.size() == kMagic.text().size() && start.starts_with("nomen/v") &&
         start.ends_with("/keyring") && start > kMagic.text();
}

Error TooNew(const Store& store, const std::string& name, const std::string& what) {
  return {Code::kFailed, "the keyring's file " + store.Describe(name) + " has " + what,
          "use the newer version of Nomen that wrote it"};
}

}  // namespace

File MakeRecord(const std::string& name, ByteView body) {
  Encoder file;
  file.Literal(kMagic.text()).U8(kNoSeal).Bytes32(body).Fixed(Checksum(name, kNoSeal, body));
  return {name, file.TakeSecret()};
}

Status WriteRecord(Store& store, const std::string& name, ByteView body) {
  return store.Write(name, MakeRecord(name, body).contents.Expose());
}

Result<std::optional<SecretBytes>> ReadRecord(const Store& store, const std::string& name) {
  NOMEN_ASSIGN(const std::optional<SecretBytes> file, store.Read(name));
  if (!file.has_value()) return std::nullopt;
  Decoder in(file->Expose());
  const std::string_view magic = AsText(in.Fixed(kMagic.text().size()));
  if (IsLaterVersion(magic)) return TooNew(store, name, "a later format");
  const uint8_t seal = in.U8();
  const ByteView body = in.Bytes32();
  const Digest checksum = in.Array<32>();
  if (magic != kMagic.text() || !in.done() || !ct::Equal(checksum, Checksum(name, seal, body))) {
    return DamagedRecord(store, name);
  }
  if (seal != kNoSeal) return TooNew(store, name, "a seal that this version cannot open");
  return SecretBytes(body);
}

Error DamagedRecord(const Store& store, const std::string& name) {
  return {Code::kDamaged, "the keyring's file " + store.Describe(name) + " is damaged"};
}

}  // namespace nomen::keyring
