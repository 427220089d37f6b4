#include "seal/box.h"

#include <string>

#include "core/base/check.h"
#include "core/symmetric/aead.h"
#include "core/symmetric/hash.h"

namespace nomen::seal {
namespace {

constexpr size_t kSaltSize = 32;
static_assert(kKeyBoxSize == kSaltSize + SecretKey::kSize + Aead::kTagSize);

std::string KeyBoxName(ByteView header) { return "storage key" + std::string(AsText(header)); }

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

Result<Bytes> WrapKey(const SecretKey& seal_key, ByteView header, const SecretKey& key,
                      Random& random) {
  NOMEN_ASSIGN(Bytes wrapped, CloseBox(seal_key, KeyBoxName(header), key.Expose(), random));
  wrapped.insert(wrapped.begin(), header.begin(), header.end());
  return wrapped;
}

std::optional<SecretKey> UnwrapKey(const SecretKey& seal_key, size_t header_size,
                                   ByteView wrapped) {
  if (wrapped.size() != header_size + kKeyBoxSize) return std::nullopt;
  const std::optional<SecretBytes> key =
      OpenBox(seal_key, KeyBoxName(wrapped.first(header_size)), wrapped.subspan(header_size));
  if (!key) return std::nullopt;
  return SecretKey(key->Expose().first<SecretKey::kSize>());
}

}  // namespace nomen::seal
