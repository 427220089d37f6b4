#include "core/symmetric/sha3.h"

#include "core/symmetric/openssl.h"

namespace nomen {
namespace {

void Sha3(const EVP_MD* algorithm, Parts parts, MutableBytes out) {
  const openssl::DigestContext context = openssl::StartDigest(algorithm);
  openssl::Absorb(context.get(), parts);
  NOMEN_CHECK(EVP_DigestFinal_ex(context.get(), out.data(), nullptr) == 1);
}

void Shake(const EVP_MD* algorithm, Parts parts, MutableBytes out) {
  const openssl::DigestContext context = openssl::StartDigest(algorithm);
  openssl::Absorb(context.get(), parts);
  NOMEN_CHECK(EVP_DigestFinalXOF(context.get(), out.data(), out.size()) == 1);
}

void Shake128(Parts parts, MutableBytes out) {
  static const EVP_MD* const algorithm = openssl::FetchDigest("SHAKE128");
  Shake(algorithm, parts, out);
}

}  // namespace

Digest Sha3With256Bits(Parts parts) {
  static const EVP_MD* const algorithm = openssl::FetchDigest("SHA3-256");
  Digest digest;
  Sha3(algorithm, parts, digest);
  return digest;
}

Secret<64> Sha3With512Bits(Parts parts) {
  static const EVP_MD* const algorithm = openssl::FetchDigest("SHA3-512");
  Secret<64> digest;
  Sha3(algorithm, parts, digest.ExposeForWriting());
  return digest;
}

void Shake256(Parts parts, MutableBytes out) {
  static const EVP_MD* const algorithm = openssl::FetchDigest("SHAKE256");
  Shake(algorithm, parts, out);
}

ShakeStream::ShakeStream(Kind kind, Parts parts, size_t expected) : kind_(kind) {
  for (const ByteView part : parts) input_.insert(input_.end(), part.begin(), part.end());
  Squeeze(expected);
}

void ShakeStream::Squeeze(size_t size) {
  output_.resize(size);
  (kind_ == Kind::kShake128 ? Shake128 : Shake256)({input_}, output_);
}

}  // namespace nomen
