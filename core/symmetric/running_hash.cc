#include "core/symmetric/running_hash.h"

#include "core/symmetric/openssl.h"

namespace nomen {

struct RunningSha512::State {
  openssl::DigestContext context;
};

RunningSha512::RunningSha512() : state_(std::make_unique<State>()) {
  static const EVP_MD* const algorithm = openssl::FetchDigest("SHA512");
  state_->context = openssl::StartDigest(algorithm);
}

RunningSha512::~RunningSha512() = default;

void RunningSha512::Add(ByteView bytes) { openssl::Absorb(state_->context.get(), {bytes}); }

Digest512 RunningSha512::Finish() && {
  Digest512 digest;
  NOMEN_CHECK(EVP_DigestFinal_ex(state_->context.get(), digest.data(), nullptr) == 1);
  return digest;
}

}  // namespace nomen
