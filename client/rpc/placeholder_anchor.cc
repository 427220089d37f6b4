#include "client/rpc/placeholder_anchor.h"

#include <openssl/x509.h>

#include <memory>

#include "core/symmetric/openssl.h"

namespace nomen::rpc {

Result<Bytes> NewPlaceholderAnchor() {
  const std::unique_ptr<EVP_PKEY, openssl::Deleter<EVP_PKEY_free>> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const std::unique_ptr<X509, openssl::Deleter<X509_free>> owner(X509_new());
  X509* certificate = owner.get();
  const bool made = key != nullptr && certificate != nullptr &&
                    X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != nullptr &&
                    X509_gmtime_adj(X509_getm_notAfter(certificate), 0) != nullptr &&
                    X509_set_pubkey(certificate, key.get()) == 1 &&
                    X509_sign(certificate, key.get(), nullptr) > 0;
  const int size = made ? i2d_X509(certificate, nullptr) : 0;
  if (size <= 0) return Error(Code::kFailed, "OpenSSL could not make a certificate");
  Bytes der(static_cast<size_t>(size));
  uint8_t* end = der.data();
  NOMEN_CHECK(i2d_X509(certificate, &end) == size);
  return der;
}

}  // namespace nomen::rpc
