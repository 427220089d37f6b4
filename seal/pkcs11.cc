#include "seal/pkcs11.h"

#include <array>
#include <optional>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/base/purpose.h"
#include "seal/box.h"
#include "seal/p11_kit.h"
#include "seal/token.h"

namespace nomen::seal {
namespace {

constexpr size_t kSaltSize = 32;

Bytes MessageFor(ByteView salt) {
  return Encoder().Fixed(Purpose("nomen/v1/pkcs11").bytes()).Fixed(salt).ToBytes();
}

}  // namespace

Result<Pkcs11> Pkcs11::Create(std::string uri, ByteView pin) {
  NOMEN_TRY(CheckUri(uri));
  NOMEN_ASSIGN(SecretBytes line, OnlyLineOf(pin, "PIN"));
  return Pkcs11(std::move(uri), std::move(line));
}

Result<Pkcs11> Pkcs11::Read(std::string uri, const SecretSource& pin) {
  NOMEN_TRY(CheckUri(uri));
  NOMEN_ASSIGN(const SecretBytes saved,
               ReadSecret(pin, "PIN of " + uri, "pass it with --pin-file or --pin-fd"));
  return Create(std::move(uri), saved.Expose());
}

Status Pkcs11::CheckUri(const std::string& uri) {
  NOMEN_ASSIGN(const P11Kit* kit, LoadP11Kit());
  NOMEN_TRY(ParseUri(*kit, uri));
  return {};
}

Result<Bytes> Pkcs11::Wrap(const SecretKey& key, Random& random) const {
  std::array<uint8_t, kSaltSize> salt{};
  NOMEN_TRY(random.Fill(salt));
  const Bytes message = MessageFor(salt);
  NOMEN_ASSIGN(const SecretKey mac, MacOnToken(uri_, pin_, message, IfNoKey::kGenerate));
  // A key that did not outlast its session would lose all that is sealed under it.
  NOMEN_ASSIGN(const SecretKey again, MacOnToken(uri_, pin_, message, IfNoKey::kFail));
  if (!ct::Equal(mac.Expose(), again.Expose())) {
    return Error(Code::kFailed, "the token gave two different MACs for one message");
  }
  return WrapKey(mac, salt, key, random);
}

Result<SecretKey> Pkcs11::Unwrap(ByteView wrapped) const {
  if (wrapped.size() != kSaltSize + kKeyBoxSize) {
    return Error(Code::kInvalidInput, "the stored pkcs11 seal is malformed");
  }
  NOMEN_ASSIGN(const SecretKey mac,
               MacOnToken(uri_, pin_, MessageFor(wrapped.first(kSaltSize)), IfNoKey::kFail));
  const std::optional<SecretKey> key = UnwrapKey(mac, kSaltSize, wrapped);
  if (!key) {
    return Error(Code::kInvalidInput, "the token's key does not open the seal",
                 "use the token and the URI that the seal was made with");
  }
  return *key;
}

}  // namespace nomen::seal
