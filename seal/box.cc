#include "seal/box.h"

#include "core/base/check.h"
#include "core/symmetric/aead.h"
#include "core/symmetric/hash.h"

namespace nomen::seal {
namespace {

constexpr size_t kSaltSize = 32;

// Each box has a key of its own, so the nonce can be fixed.
Aead CipherOf(const SecretKey& key, ByteView salt, std::string_view name) {
  return Aead(DeriveKey(key, "nomen/v1/seal", {salt, AsBytes(name)}));
}

}  // namespace

Result<Bytes> CloseBox(const SecretKey& key, std::string_view name, ByteView secret,
                       Random& random) {
  Bytes box(kSaltSize + secret.size() + Aead::kTagSize);
  const MutableBytes salt = MutableBytes(box).first(kSaltSize);
  NOMEN_TRY(random.Fill(salt));
  CipherOf(key, salt, name).Seal({}, {}, secret, MutableBytes(box).subspan(kSaltSize));
  return box;
}

std::optional<SecretBytes> OpenBox(const SecretKey& key, std::string_view name, ByteView box) {
  if (box.size() < kSaltSize) return std::nullopt;
  return CipherOf(key, box.first(kSaltSize), name).Open({}, {}, box.subspan(kSaltSize));
}

}  // namespace nomen::seal
