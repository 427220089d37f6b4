// An OpenSSL cipher context, without OpenSSL's headers. Freeing it wipes its key schedule.

#ifndef NOMEN_CORE_SYMMETRIC_CIPHER_CONTEXT_H_
#define NOMEN_CORE_SYMMETRIC_CIPHER_CONTEXT_H_

#include <memory>

struct evp_cipher_ctx_st;

namespace nomen {

struct CipherContextDeleter {
  void operator()(evp_cipher_ctx_st* context) const;
};

using CipherContext = std::unique_ptr<evp_cipher_ctx_st, CipherContextDeleter>;

}  // namespace nomen

#endif  // NOMEN_CORE_SYMMETRIC_CIPHER_CONTEXT_H_
