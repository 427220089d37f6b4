// Owners of OpenSSL objects. Algorithms are fetched once: a fetch costs more than a short hash.
//
// With a fetched algorithm and arguments of the right size, these calls fail only for want of
// memory, so the wrappers in this folder treat a failure as fatal.

#ifndef NOMEN_CORE_SYMMETRIC_OPENSSL_H_
#define NOMEN_CORE_SYMMETRIC_OPENSSL_H_

#include <openssl/evp.h>

#include <memory>

#include "core/base/check.h"
#include "nomen/bytes.h"

namespace nomen::openssl {

template <auto Free>
struct Deleter {
  void operator()(auto* object) const { Free(object); }
};

using DigestContext = std::unique_ptr<EVP_MD_CTX, Deleter<EVP_MD_CTX_free>>;

inline const EVP_MD* FetchDigest(const char* name) {
  const EVP_MD* algorithm = EVP_MD_fetch(nullptr, name, nullptr);
  NOMEN_CHECK(algorithm != nullptr);
  return algorithm;
}

inline const EVP_CIPHER* FetchCipher(const char* name) {
  const EVP_CIPHER* algorithm = EVP_CIPHER_fetch(nullptr, name, nullptr);
  NOMEN_CHECK(algorithm != nullptr);
  return algorithm;
}

inline DigestContext StartDigest(const EVP_MD* algorithm) {
  DigestContext context(EVP_MD_CTX_new());
  NOMEN_CHECK(context != nullptr && EVP_DigestInit_ex(context.get(), algorithm, nullptr) == 1);
  return context;
}

inline void Absorb(EVP_MD_CTX* context, std::initializer_list<ByteView> parts) {
  for (const ByteView part : parts) {
    NOMEN_CHECK(EVP_DigestUpdate(context, part.data(), part.size()) == 1);
  }
}

}  // namespace nomen::openssl

#endif  // NOMEN_CORE_SYMMETRIC_OPENSSL_H_
