// Calls an algorithm of OpenSSL without the EVP layer, as provider-cipher(7) and provider-digest(7)
// describe. In OpenSSL 3.0 that layer looks up parameters by name each time a context is set up,
// which costs more than the setting up and is a twentieth of an encapsulation. The algorithm is
// still fetched through EVP, so the system's configuration chooses the provider.

#ifndef NOMEN_CORE_SYMMETRIC_PROVIDER_H_
#define NOMEN_CORE_SYMMETRIC_PROVIDER_H_

#include <openssl/core_dispatch.h>
#include <openssl/provider.h>

#include <string>

#include "core/base/check.h"

namespace nomen::openssl {

class Implementation {
 public:
  // `name` is the algorithm's first name, as EVP_MD_get0_name or EVP_CIPHER_get0_name gives it.
  Implementation(const OSSL_PROVIDER* provider, int operation, const std::string& name)
      : provider_context_(OSSL_PROVIDER_get0_provider_ctx(provider)) {
    int no_cache = 0;
    const OSSL_ALGORITHM* algorithm = OSSL_PROVIDER_query_operation(provider, operation, &no_cache);
    NOMEN_CHECK(algorithm != nullptr);
    for (; algorithm->algorithm_names != nullptr; ++algorithm) {
      if ((algorithm->algorithm_names + std::string(":")).starts_with(name + ":")) break;
    }
    functions_ = algorithm->implementation;
    NOMEN_CHECK(functions_ != nullptr);
  }

  void* provider_context() const { return provider_context_; }

  // Such as Function(OSSL_FUNC_DIGEST_INIT, OSSL_FUNC_digest_init).
  template <typename Pointer>
  Pointer Function(int id, Pointer (*convert)(const OSSL_DISPATCH*)) const {
    const OSSL_DISPATCH* entry = functions_;
    for (; entry->function_id != id; ++entry) NOMEN_CHECK(entry->function_id != 0);
    return convert(entry);
  }

 private:
  void* provider_context_;
  const OSSL_DISPATCH* functions_;
};

}  // namespace nomen::openssl

#endif  // NOMEN_CORE_SYMMETRIC_PROVIDER_H_
