#include "core/symmetric/aes_ctr.h"

#include <algorithm>
#include <array>

#include "core/symmetric/openssl.h"

namespace nomen {

void CipherContextDeleter::operator()(EVP_CIPHER_CTX* context) const {
  EVP_CIPHER_CTX_free(context);
}

AesCtr::AesCtr(std::span<const uint8_t, 32> seed, uint8_t stream) : context_(EVP_CIPHER_CTX_new()) {
  static const EVP_CIPHER* const algorithm = openssl::FetchCipher("AES-256-CTR");
  const std::array<uint8_t, 16> counter = {stream};
  NOMEN_CHECK(context_ != nullptr);
  NOMEN_CHECK(EVP_EncryptInit_ex(context_.get(), algorithm, nullptr, seed.data(), counter.data()) ==
              1);
}

void AesCtr::Fill(MutableBytes out) {
  static constexpr std::array<uint8_t, 8192> kZeros{};
  while (!out.empty()) {
    const size_t size = std::min(out.size(), kZeros.size());
    int written = 0;
    NOMEN_CHECK(EVP_EncryptUpdate(context_.get(), out.data(), &written, kZeros.data(),
                                  static_cast<int>(size)) == 1);
    out = out.subspan(size);
  }
}

}  // namespace nomen
