#include "core/symmetric/aes_ctr.h"

#include <algorithm>
#include <array>

#include "core/symmetric/openssl.h"
#include "core/symmetric/provider.h"

namespace nomen {
namespace {

struct Functions {
  const EVP_CIPHER* algorithm = openssl::FetchCipher("AES-256-CTR");
  openssl::Implementation from{EVP_CIPHER_get0_provider(algorithm), OSSL_OP_CIPHER,
                               EVP_CIPHER_get0_name(algorithm)};
  OSSL_FUNC_cipher_newctx_fn* make =
      from.Function(OSSL_FUNC_CIPHER_NEWCTX, OSSL_FUNC_cipher_newctx);
  OSSL_FUNC_cipher_encrypt_init_fn* start =
      from.Function(OSSL_FUNC_CIPHER_ENCRYPT_INIT, OSSL_FUNC_cipher_encrypt_init);
  OSSL_FUNC_cipher_update_fn* update =
      from.Function(OSSL_FUNC_CIPHER_UPDATE, OSSL_FUNC_cipher_update);
  OSSL_FUNC_cipher_freectx_fn* free =
      from.Function(OSSL_FUNC_CIPHER_FREECTX, OSSL_FUNC_cipher_freectx);
};

const Functions& Aes() {
  static const Functions functions;
  return functions;
}

}  // namespace

AesCtr::AesCtr(std::span<const uint8_t, 32> seed, uint8_t stream)
    : context_(Aes().make(Aes().from.provider_context()), Aes().free) {
  const std::array<uint8_t, 16> counter = {stream};
  NOMEN_CHECK(context_ != nullptr);
  NOMEN_CHECK(Aes().start(context_.get(), seed.data(), seed.size(), counter.data(), counter.size(),
                          nullptr) == 1);
}

void AesCtr::Fill(MutableBytes out) {
  static constexpr std::array<uint8_t, 2560> kZeros{};  // Few, to leave room in the cache.
  while (!out.empty()) {
    const size_t size = std::min(out.size(), kZeros.size());
    size_t written = 0;
    NOMEN_CHECK(Aes().update(context_.get(), out.data(), &written, size, kZeros.data(), size) == 1);
    NOMEN_CHECK(written == size);
    out = out.subspan(size);
  }
}

}  // namespace nomen
