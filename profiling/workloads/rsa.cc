// RSA-3072 carrying a 32-byte key under OAEP, through contexts that are made once.

#include <openssl/evp.h>
#include <openssl/rsa.h>

#include <array>

#include "core/base/check.h"
#include "profiling/workloads/workload.h"

namespace nomen::profiling {
namespace {

constexpr size_t kBits = 3072;

class Rsa final : public Workload {
 public:
  enum class Step { kEncrypt, kDecrypt };

  explicit Rsa(Step step) : step_(step) {
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", kBits), EVP_PKEY_free);
    NOMEN_CHECK(key != nullptr);
    encryptor_ = NewContext(key.get(), EVP_PKEY_encrypt_init);
    decryptor_ = NewContext(key.get(), EVP_PKEY_decrypt_init);
    message_.fill(1);
    Encrypt();
  }

  void Run() override {
    if (step_ == Step::kEncrypt) {
      Encrypt();
    } else {
      NOMEN_CHECK(Decrypts());
    }
  }

  bool Check() const override { return Decrypts(); }

 private:
  using Context = std::shared_ptr<EVP_PKEY_CTX>;

  static Context NewContext(EVP_PKEY* key, int (*init)(EVP_PKEY_CTX*)) {
    Context context(EVP_PKEY_CTX_new(key, nullptr), EVP_PKEY_CTX_free);
    NOMEN_CHECK(context != nullptr && init(context.get()) == 1 &&
                EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_OAEP_PADDING) == 1 &&
                EVP_PKEY_CTX_set_rsa_oaep_md(context.get(), EVP_sha256()) == 1);
    return context;
  }

  void Encrypt() {
    size_t size = ciphertext_.size();
    NOMEN_CHECK(EVP_PKEY_encrypt(encryptor_.get(), ciphertext_.data(), &size, message_.data(),
                                 message_.size()) == 1);
  }

  bool Decrypts() const {
    std::array<uint8_t, kBits / 8> plaintext{};
    size_t size = plaintext.size();
    return EVP_PKEY_decrypt(decryptor_.get(), plaintext.data(), &size, ciphertext_.data(),
                            ciphertext_.size()) == 1 &&
           size == message_.size() &&
           std::equal(message_.begin(), message_.end(), plaintext.begin());
  }

  const Step step_;
  Context encryptor_;
  Context decryptor_;
  std::array<uint8_t, 32> message_{};
  std::array<uint8_t, kBits / 8> ciphertext_{};
};

}  // namespace

Catalogue RsaWorkloads() {
  return {{"rsa-3072-encrypt", [] { return std::make_unique<Rsa>(Rsa::Step::kEncrypt); }},
          {"rsa-3072-decrypt", [] { return std::make_unique<Rsa>(Rsa::Step::kDecrypt); }}};
}

}  // namespace nomen::profiling
