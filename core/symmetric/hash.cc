#include "core/symmetric/hash.h"

#include <openssl/core_names.h>
#include <openssl/params.h>

#include <algorithm>

#include "core/symmetric/openssl.h"
#include "core/symmetric/provider.h"

namespace nomen {
namespace {

using MacContext = std::unique_ptr<EVP_MAC_CTX, openssl::Deleter<EVP_MAC_CTX_free>>;

struct Sha512Functions {
  const EVP_MD* algorithm = openssl::FetchDigest("SHA512");
  openssl::Implementation from{EVP_MD_get0_provider(algorithm), OSSL_OP_DIGEST,
                               EVP_MD_get0_name(algorithm)};
  OSSL_FUNC_digest_newctx_fn* make =
      from.Function(OSSL_FUNC_DIGEST_NEWCTX, OSSL_FUNC_digest_newctx);
  OSSL_FUNC_digest_init_fn* start = from.Function(OSSL_FUNC_DIGEST_INIT, OSSL_FUNC_digest_init);
  OSSL_FUNC_digest_update_fn* update =
      from.Function(OSSL_FUNC_DIGEST_UPDATE, OSSL_FUNC_digest_update);
  OSSL_FUNC_digest_final_fn* finish = from.Function(OSSL_FUNC_DIGEST_FINAL, OSSL_FUNC_digest_final);
  OSSL_FUNC_digest_freectx_fn* free =
      from.Function(OSSL_FUNC_DIGEST_FREECTX, OSSL_FUNC_digest_freectx);
};

void Sha512Into(ByteView prefix, Parts parts, std::span<uint8_t, 64> out) {
  static const Sha512Functions sha;
  void* context = sha.make(sha.from.provider_context());
  NOMEN_CHECK(context != nullptr && sha.start(context, nullptr) == 1);
  const auto absorb = [context](ByteView part) {
    NOMEN_CHECK(part.empty() || sha.update(context, part.data(), part.size()) == 1);
  };
  absorb(prefix);
  std::ranges::for_each(parts, absorb);
  size_t written = 0;
  NOMEN_CHECK(sha.finish(context, out.data(), &written, out.size()) == 1 && written == out.size());
  sha.free(context);  // Which wipes it.
}

// A context with its digest chosen and no key. Copying it saves a fetch for each MAC.
const EVP_MAC_CTX* NewHmacPrototype() {
  EVP_MAC* algorithm = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  NOMEN_CHECK(algorithm != nullptr);
  EVP_MAC_CTX* context = EVP_MAC_CTX_new(algorithm);
  char digest[] = "SHA512";
  const OSSL_PARAM settings[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
                                 OSSL_PARAM_construct_end()};
  NOMEN_CHECK(context != nullptr && EVP_MAC_CTX_set_params(context, settings) == 1);
  return context;
}

Secret<64> Hmac(const SecretKey& key, Purpose purpose, Parts parts) {
  static const EVP_MAC_CTX* const prototype = NewHmacPrototype();
  const MacContext context(EVP_MAC_CTX_dup(prototype));
  NOMEN_CHECK(context != nullptr);
  NOMEN_CHECK(EVP_MAC_init(context.get(), key.Expose().data(), SecretKey::kSize, nullptr) == 1);
  NOMEN_CHECK(EVP_MAC_update(context.get(), purpose.bytes().data(), purpose.bytes().size()) == 1);
  for (const ByteView part : parts) {
    NOMEN_CHECK(EVP_MAC_update(context.get(), part.data(), part.size()) == 1);
  }
  Secret<64> tag;
  size_t size = 0;
  NOMEN_CHECK(EVP_MAC_final(context.get(), tag.ExposeForWriting().data(), &size, 64) == 1);
  return tag;
}

Digest FirstHalf(const Secret<64>& whole) {
  Digest digest;
  std::ranges::copy(whole.Expose().first<32>(), digest.begin());
  return digest;
}

}  // namespace

Digest512 Sha512(Parts parts) {
  Digest512 digest;
  Sha512Into({}, parts, digest);
  return digest;
}

Secret<64> SecretSha512(Purpose purpose, Parts parts) {
  Secret<64> digest;
  Sha512Into(purpose.bytes(), parts, digest.ExposeForWriting());
  return digest;
}

Digest Hash(Purpose purpose, Parts parts) { return FirstHalf(SecretSha512(purpose, parts)); }

Digest Mac(const SecretKey& key, Purpose purpose, Parts parts) {
  return FirstHalf(Hmac(key, purpose, parts));
}

SecretKey DeriveKey(const SecretKey& key, Purpose purpose, Parts parts) {
  return SecretKey(Hmac(key, purpose, parts).Expose().first<32>());
}

}  // namespace nomen
